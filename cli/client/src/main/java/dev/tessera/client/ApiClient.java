package dev.tessera.client;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.net.UrlEscapers;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Calls a server's {@code /api/v1}, for the command line, for Flink tasks and for other servers. The server's errors
 * come back as the {@link TesseraException}s that they were. No answer is {@link ErrorCode#UNAVAILABLE}, and leaves the
 * outcome unknown.
 *
 * <p>Commands use {@link #get}, {@link #post} and their like, which wait for as long as it takes and advise the user.
 * They read JSON as trees, since binding it to records is slow to start. Tasks use {@link #call}, from any threads.
 */
public final class ApiClient {
    private static final int CHUNK_BYTES = 256 << 10;

    private final ServerAddress server;
    private final ObjectMapper json;
    private final Transport transport;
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

    public ApiClient(ServerAddress server) {
        this(server, new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS));
    }

    /** With a mapper that knows how the server writes records. */
    public ApiClient(ServerAddress server, ObjectMapper json) {
        this.server = server;
        this.json = json;
        this.transport = new Transport(server, json);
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
        return send("GET", path, null, this::tree);
    }

    public JsonNode post(String path, JsonNode body) {
        return post(path, body, this::tree);
    }

    public <T> T post(String path, JsonNode body, AnswerReader<T> reader) {
        return send("POST", path, body, reader);
    }

    public JsonNode delete(String path) {
        return send("DELETE", path, null, this::tree);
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

    /** Posts a record, at most once, and returns the reply's. It ends on an interrupt, or after five minutes. */
    public <T> T call(String path, Object request, Class<T> reply) {
        try {
            return json.readValue(postBytes(path, json.writeValueAsBytes(request), false), reply);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Like {@link #call}, for bytes that do no harm if they arrive twice. */
    public byte[] callRepeatable(String path, byte[] request) {
        return postBytes(path, request, true);
    }

    private byte[] postBytes(String path, byte[] request, boolean repeatable) {
        try {
            return transport.post(path, request, repeatable);
        } catch (IOException e) {
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE, "The Tessera server at " + server + " does not answer: " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, "Interrupted while calling the Tessera server", e);
        }
    }

    private <T> T send(String method, String path, @Nullable JsonNode body, AnswerReader<T> reader) {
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
        InputStream answer = transport.reply(connection);
        if (answer == null) {
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE,
                    "%s answered %d %s"
                            .formatted(server, connection.getResponseCode(), connection.getResponseMessage()));
        }
        return answer;
    }

    private <T> T exchange(String method, String path, Consumer<HttpURLConnection> setUp, Exchange<T> exchange) {
        boolean connected = false;
        try {
            HttpURLConnection connection = transport.request(method, path, "application/json");
            inFlight.set(connection);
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

    private JsonNode tree(JsonParser answer) throws IOException {
        return Objects.requireNonNullElse(json.readTree(answer), json.missingNode());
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
