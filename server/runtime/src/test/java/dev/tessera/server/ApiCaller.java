package dev.tessera.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Map;

/** Calls a server's HTTP port as one user, and gives the answer whether or not it is an error. */
public record ApiCaller(String url, String user, String token) {
    public JsonNode call(String method, String path, Map<String, ?> body) throws IOException, InterruptedException {
        ObjectMapper json = new ObjectMapper();
        String pair = Base64.getEncoder().encodeToString((user + ":" + token).getBytes(UTF_8));
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Authorization", path.startsWith("/kylin/") ? "Basic " + pair : "Bearer " + token)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json.writeValueAsString(body)))
                .build();
        return json.readTree(HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body());
    }

    /** Gives the new user's token. */
    public String addUser(String name, String project, String role) throws IOException, InterruptedException {
        return call("POST", "/api/v1/users", Map.of("name", name, "project", project, "role", role))
                .required("token")
                .asText();
    }
}
