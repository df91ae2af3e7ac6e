package dev.tessera.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** HTTP to one server, on {@link HttpURLConnection} because the JDK's newer client is slow to load and to exit. */
final class Transport {
    private static final int CONNECT_MILLIS = 10_000;
    private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(5);

    private final ServerAddress server;
    private final ObjectMapper json;

    /** One for all calls, or no connection would be used twice. */
    private final @Nullable SSLSocketFactory pinned;

    private final ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setNameFormat("api-call-%d")
            .setDaemon(true)
            .build());

    Transport(ServerAddress server, ObjectMapper json) {
        this.server = server;
        this.json = json;
        this.pinned = server.certificate() == null
                ? null
                : PinnedCertificate.trusting(server.certificate()).getSocketFactory();
    }

    /** A request for a path below {@code /api/v1}, not yet connected. */
    HttpURLConnection request(String method, String path, String contentType) throws IOException {
        HttpURLConnection connection = (HttpURLConnection)
                URI.create(server.url() + "/api/v1" + path).toURL().openConnection();
        if (pinned != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(pinned);
        }
        connection.setRequestMethod(method);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Authorization", "Bearer " + server.token());
        connection.setRequestProperty("Accept", "application/json");
        connection.setRequestProperty("Content-Type", contentType);
        return connection;
    }

    /** Throws the error that the server replied with. Null for a failure in another form, such as a proxy's page. */
    @Nullable
    InputStream reply(HttpURLConnection connection) throws IOException {
        if (connection.getResponseCode() < HttpURLConnection.HTTP_MULT_CHOICE) {
            return connection.getInputStream();
        }
        try (InputStream content = connection.getErrorStream()) {
            if (content != null && String.valueOf(connection.getContentType()).contains("json")) {
                JsonNode error = json.readTree(content).path("error");
                if (error.has("message")) {
                    throw ApiError.read(error).exception();
                }
            }
        }
        return null;
    }

    /**
     * Posts and waits for the whole reply. Another thread does the work, because a socket ignores interrupts, by which
     * Flink cancels a task.
     *
     * @param repeatable whether the request may arrive twice. Unless a request is streamed, the JDK sends it again
     *     after a lost reply; and before it streams one, it spends a millisecond on testing the connection.
     */
    byte[] post(String path, byte[] body, boolean repeatable) throws IOException, InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        HttpURLConnection connection = request("POST", path, "application/octet-stream");
        connection.setDoOutput(true);
        connection.setReadTimeout((int) REPLY_TIMEOUT.toMillis());
        if (!repeatable) {
            connection.setFixedLengthStreamingMode(body.length);
        }
        Future<byte[]> reply = threads.submit(() -> exchange(connection, body));
        try {
            return reply.get(REPLY_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            // The JDK drops the body of a 401 to a streamed request. The server did nothing, so ask again to learn why.
            if (e.getCause() instanceof HttpRetryException && !repeatable) {
                return post(path, body, true);
            }
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw (IOException) e.getCause();
        } catch (TimeoutException e) {
            throw new SocketTimeoutException("request timed out");
        } finally {
            if (reply.cancel(false)) {
                threads.execute(connection::disconnect);
            }
        }
    }

    private byte[] exchange(HttpURLConnection connection, byte[] body) throws IOException {
        try (OutputStream out = connection.getOutputStream()) {
            out.write(body);
        }
        try (InputStream reply = reply(connection)) {
            int status = connection.getResponseCode();
            if (reply == null) {
                throw status == HttpURLConnection.HTTP_UNAUTHORIZED
                        ? new HttpRetryException("HTTP status " + status, status)
                        : new IOException("HTTP status " + status);
            }
            byte[] whole = reply.readAllBytes();
            // The JDK takes a connection that ends early for the end of the body.
            if (whole.length < connection.getContentLengthLong()) {
                throw new EOFException("the reply was cut short");
            }
            return whole;
        }
    }
}
