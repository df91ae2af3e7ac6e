package dev.tessera.store.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.client.PinnedCertificate;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Calls the server's API from a Flink task. The server's errors come back as the {@link TesseraException}s that they
 * were. No answer is {@link ErrorCode#UNAVAILABLE}, and leaves the outcome unknown. Safe for many threads.
 */
public final class ServerClient {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(5);

    private final ServerAddress address;
    private final Json json = new Json();
    private final HttpClient http;

    /** The body of every failed API call. */
    public record Failure(Detail error) {
        public record Detail(String code, String message) {}

        public static Failure of(TesseraException failure) {
            return new Failure(new Detail(failure.code().name().toLowerCase(Locale.ROOT), failure.getMessage()));
        }
    }

    public ServerClient(ServerAddress address) {
        this.address = address;
        this.http = http(address.certificate(), CONNECT_TIMEOUT);
    }

    /** A client for a server that shows this certificate, or has no TLS. */
    public static HttpClient http(@Nullable String certificate, Duration connectTimeout) {
        HttpClient.Builder client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(connectTimeout);
        if (certificate != null) {
            client.sslContext(PinnedCertificate.trusting(certificate));
        }
        return client.build();
    }

    /** Text as one name of a path, or one value of a query. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public Json json() {
        return json;
    }

    public CubeDefinition cube(String cubeId) {
        return json.read(post("internal/cubes/" + encode(cubeId), new byte[0]), CubeDefinition.class);
    }

    /** Posts to a path below {@code /api/v1/}, and returns the reply's body. */
    public byte[] post(String path, byte[] body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(address.url() + "/api/v1/" + path))
                .header("Authorization", "Bearer " + address.token())
                .header("Content-Type", "application/octet-stream")
                .timeout(REPLY_TIMEOUT)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                .build();
        try {
            HttpResponse<byte[]> response = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
            if (response.statusCode() == 200) {
                return response.body();
            }
            if (!response.headers().firstValue("Content-Type").orElse("").startsWith("application/json")) {
                throw new IOException("HTTP status " + response.statusCode());
            }
            Failure.Detail error = json.read(response.body(), Failure.class).error();
            throw new TesseraException(ErrorCode.valueOf(error.code().toUpperCase(Locale.ROOT)), error.message());
        } catch (IOException e) {
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE, "The Tessera server at " + address + " does not answer: " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, "Interrupted while calling the Tessera server", e);
        }
    }
}
