package dev.tessera.http;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.webjars.WebJarVersionLocator;

/** Serves the console's own files and its libraries' WebJars. They hold no data, so they take no token. */
public final class ConsoleFiles implements Routes {
    private static final String ROOT = "/console/";
    private static final String RESOURCES = "dev/tessera/http/console/";

    /** No part of a path starts with a dot, so none leads out of its folder. */
    private static final Pattern FILE = Pattern.compile(
            "(?:lib/(?<library>preact|codemirror|uplot)/)?(?<path>(?:[\\w-]+/){0,5}\\w[\\w.-]*\\.(?<type>html|js|css|svg))");

    private static final Map<String, String> CONTENT_TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    /** Only these files run, no text can become markup, and nothing is sent anywhere but to this server. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private final WebJarVersionLocator webJars = new WebJarVersionLocator();

    @Override
    public void addTo(Api api) {
        Api here = api.on(Placement.HERE);
        for (String path : List.of("/", ROOT, ROOT + "<file>")) {
            here.open(HandlerType.GET, path, call -> {
                serve(call.context());
                return null;
            });
        }
    }

    private void serve(Context context) throws IOException {
        if (!context.path().startsWith(ROOT)) {
            // Relative, so that it holds behind a proxy that adds a prefix.
            context.redirect("console/");
            return;
        }
        Matcher file = FILE.matcher(context.pathParamMap().getOrDefault("file", "index.html"));
        URL resource = file.matches() ? locate(file.group("library"), file.group("path")) : null;
        if (resource == null) {
            throw new NotFoundResponse();
        }
        byte[] content = Resources.toByteArray(resource);
        context.contentType(CONTENT_TYPES.get(file.group("type")) + "; charset=utf-8")
                .header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "no-referrer")
                .header("Cross-Origin-Opener-Policy", "same-origin")
                .header("Cache-Control", "no-cache")
                .header("ETag", '"' + Hashing.murmur3_128().hashBytes(content).toString() + '"')
                .result(content);
    }

    private @Nullable URL locate(@Nullable String library, String path) {
        String name = library == null ? RESOURCES + path : webJars.fullPath(library, path);
        return name == null ? null : ConsoleFiles.class.getClassLoader().getResource(name);
    }
}
