package dev.tessera.system.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One operation of an OpenAPI document. */
record Operation(String method, String path, JsonNode description, JsonNode components) {
    private static final String JSON = "application/json";

    /** By id. An object may have no members but those that the document lists. */
    static Map<String, Operation> allIn(JsonNode document) {
        JsonNode components = document.get("components").deepCopy();
        for (JsonNode schema : components.get("schemas")) {
            ((ObjectNode) schema).put("additionalProperties", false);
        }
        Map<String, Operation> operations = new LinkedHashMap<>();
        document.get("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, description) -> operations.put(
                        description.get("operationId").asText(),
                        new Operation(method.toUpperCase(Locale.ROOT), path, description, components))));
        return operations;
    }

    String route() {
        return method + " " + path;
    }

    /** What it asks of a user; empty if it needs no token. */
    String access() {
        return description.at("/security/0/token/0").asText();
    }

    void checkRequest(JsonNode body) {
        check(description.at("/requestBody/content").path(JSON), body);
    }

    void checkAnswer(int status, String contentType, @Nullable JsonNode body) {
        JsonNode response = description.get("responses").get(Integer.toString(status));
        assertThat(response).as("%s answered %d: %s", route(), status, body).isNotNull();
        JsonNode content = response.get("content").get(contentType);
        assertThat(content).as("%s answered with %s", route(), contentType).isNotNull();
        if (body != null) {
            check(content, body);
        }
    }

    void checkFailure(JsonNode body) {
        check(components.at("/responses/Failure/content").path(JSON), body);
    }

    private void check(JsonNode content, JsonNode body) {
        ObjectNode schema = content.get("schema").deepCopy();
        schema.set("components", components);
        assertThat(SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                        .getSchema(schema)
                        .validate(body))
                .as("%s: %s", route(), body)
                .isEmpty();
    }
}
