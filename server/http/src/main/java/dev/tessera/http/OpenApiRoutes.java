package dev.tessera.http;

import com.google.common.io.Resources;
import dev.tessera.service.access.Access;

/** The API's description, which the build takes from {@code docs/openapi.yaml}. */
public final class OpenApiRoutes implements Routes {
    @Override
    public void addTo(Api api) {
        api.on(Placement.HERE).get("/openapi.yaml", Access.QUERY, (call, session) -> {
            call.context()
                    .contentType("application/yaml")
                    .result(Resources.toByteArray(Resources.getResource(OpenApiRoutes.class, "openapi.yaml")));
            return null;
        });
    }
}
