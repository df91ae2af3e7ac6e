package dev.tessera.client;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Enums;
import com.google.common.net.UrlEscapers;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Calls {@code /api/v1}, on {@link HttpURLConnection} because the JDK's newer client is slow to load. */
public final class ApiClient {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int CHUNK_BYTES = 256 << 10;

    private final ServerLocation server;
    private final ObjectMapper json = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private final AtomicReference<@Nullable HttpURLConnection> inFlight = new AtomicReference<>();

    /** Reads a successful answer while it arrives. */
    @FunctionalInterface
    public interface AnswerReader<T> {
        T read(JsonParser answer) throws IOException;
    }

    /** Does the copying for a body of any length. */
    @FunctionalInterface
    public interface Transfer<S> {
        void over(S stream) throws IOException;
    }

    private interface Exchange<T> {
        T over(HttpURLConnection connection) throws IOException;
    }

    public ApiClient(ServerLocation server) {
        this.server = server;
    }

    /** An empty request body to fill. */
    public static ObjectNode body() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** A path below {@code /api/v1}, each part escaped. */
    public static String path(String... parts) {
        return Stream.of(parts)
                .map(UrlEscapers.urlPathSegmentEscaper()::escape)
                .collect(Collectors.joining("/", "/", ""));
    }

    public String url() {
        return server.url();
    }

    public JsonNode get(String path) {
        return call("GET", path, null, this::tree);
    }

    public JsonNode post(String path, JsonNode body) {
        return post(path, body, this::tree);
    }

    public <T> T post(String path, JsonNode body, AnswerReader<T> reader) {
        return call("POST", path, body, reader);
    }

    public JsonNode delete(String path) {
        return call("DELETE", path, null, this::tree);
    }

    /** Posts nothing, and hands on the answer while it arrives. */
    public void download(String path, Transfer<InputStream> reader) {
        exchange("POST", path, connection -> {}, connection -> {
            try (InputStream answer = answer(connection)) {
                reader.over(answer);
                return answer.transferTo(OutputStream.nullOutputStream());
            }
        });
    }

    /** Posts a zip archive while it is written. */
    public JsonNode upload(String path, Transfer<OutputStream> writer) {
        Consumer<HttpURLConnection> unbuffered = connection -> {
            connection.setDoOutput(true);
            connection.setChunkedStreamingMode(CHUNK_BYTES);
            connection.setRequestProperty("Content-Type", "application/zip");
        };
        return exchange("POST", path, unbuffered, connection -> {
            writer.over(connection.getOutputStream());
            return read(connection, this::tree);
        });
    }

    /** Makes the call in progress, if any, fail as cancelled. For use from another thread. */
    public void abort() {
        HttpURLConnection connection = inFlight.getAndSet(null);
        if (connection != null) {
            connection.disconnect();
        }
    }

    /** The failure that an {@code error} member describes. */
    public static TesseraException failure(JsonNode error) {
        String code = error.path("code").asText().toUpperCase(Locale.ROOT);
        return new TesseraException(
                Enums.getIfPresent(ErrorCode.class, code).or(ErrorCode.INTERNAL),
                error.path("message").asText());
    }

    private <T> T call(String method, String path, @Nullable JsonNode body, AnswerReader<T> reader) {
        return exchange(method, path, connection -> connection.setDoOutput(body != null), connection -> {
            if (body != null) {
                json.writeValue(connection.getOutputStream(), body);
            }
            return read(connection, reader);
        });
    }

    private <T> T read(HttpURLConnection connection, AnswerReader<T> reader) throws IOException {
        try (JsonParser answer = json.createParser(answer(connection))) {
            return reader.read(answer);
        }
    }

    private InputStream answer(HttpURLConnection connection) throws IOException {
        if (connection.getResponseCode() >= HttpURLConnection.HTTP_MULT_CHOICE) {
            throw refusal(connection);
        }
        return connection.getInputStream();
    }

    private <T> T exchange(String method, String path, Consumer<HttpURLConnection> setUp, Exchange<T> exchange) {
        boolean connected = false;
        try {
            HttpURLConnection connection = prepare(method, path);
            setUp.accept(connection);
            connection.connect();
            connected = true;
            return exchange.over(connection);
        } catch (IOException e) {
            if (inFlight.get() == null) {
                throw new TesseraException(ErrorCode.CANCELLED, "cancelled", e);
            }
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE, connected && !(e instanceof ConnectException) ? lost(e) : unreachable(e), e);
        }
    }

    private HttpURLConnection prepare(String method, String path) throws IOException {
        HttpURLConnection connection = (HttpURLConnection)
                URI.create(server.url() + "/api/v1" + path).toURL().openConnection();
        if (server.certificate() != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(
                    PinnedCertificate.trusting(server.certificate()).getSocketFactory());
        }
        inFlight.set(connection);
        connection.setRequestMethod(method);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Authorization", "Bearer " + server.token());
        connection.setRequestProperty("Accept", "application/json");
        connection.setRequestProperty("Content-Type", "application/json");
        return connection;
    }

    private JsonNode tree(JsonParser answer) throws IOException {
        return Objects.requireNonNullElse(json.readTree(answer), json.missingNode());
    }

    private TesseraException refusal(HttpURLConnection connection) throws IOException {
        try (InputStream content = connection.getErrorStream()) {
            if (content != null && String.valueOf(connection.getContentType()).contains("json")) {
                JsonNode error = json.readTree(content).path("error");
                if (error.has("message")) {
                    return failure(error);
                }
            }
        }
        return new TesseraException(
                ErrorCode.UNAVAILABLE,
                "%s answered %d %s".formatted(server, connection.getResponseCode(), connection.getResponseMessage()));
    }

    private String unreachable(IOException cause) {
        if (cause instanceof ConnectException || cause instanceof SocketTimeoutException) {
            return "no server is running at " + server + "; start one with 'tessera serve'";
        }
        if (cause instanceof SSLHandshakeException && server.certificate() == null) {
            return "cannot trust " + server + " (" + cause.getMessage()
                    + "); TESSERA_CERTIFICATE can name a file with its certificate";
        }
        return "cannot reach " + server + ": "
                + (cause instanceof UnknownHostException ? "unknown host" : cause.getMessage());
    }

    private String lost(IOException cause) {
        return cause instanceof JsonParseException
                ? "the answer from " + server + " is cut short, or is not a Tessera server's"
                : "lost the connection to " + server + ": " + cause.getMessage();
    }
}
