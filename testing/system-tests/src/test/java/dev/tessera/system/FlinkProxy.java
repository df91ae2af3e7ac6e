package dev.tessera.system;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** The network between a server and the sandbox's REST API. It counts uploads, and can be cut or lose a reply. */
final class FlinkProxy implements AutoCloseable {
    final AtomicInteger uploads = new AtomicInteger();
    final AtomicBoolean cut = new AtomicBoolean();
    final AtomicBoolean loseNextSubmissionReply = new AtomicBoolean();

    private final String flink;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final ExecutorService threads = Executors.newCachedThreadPool();

    FlinkProxy(String flink) throws IOException {
        this.flink = flink;
        server.createContext("/", this::forward);
        server.setExecutor(threads);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    /** An exchange that is closed without a reply drops its connection. */
    private void forward(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (cut.get()) {
                return;
            }
            String path = exchange.getRequestURI().toString();
            uploads.addAndGet(path.equals("/jars/upload") ? 1 : 0);
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(flink + path))
                    .method(
                            exchange.getRequestMethod(),
                            HttpRequest.BodyPublishers.ofByteArray(
                                    exchange.getRequestBody().readAllBytes()));
            Optional.ofNullable(exchange.getRequestHeaders().getFirst("Content-Type"))
                    .ifPresent(type -> request.header("Content-Type", type));
            HttpResponse<byte[]> reply = client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
            if (!(path.endsWith("/run") && loseNextSubmissionReply.getAndSet(false))) {
                exchange.sendResponseHeaders(reply.statusCode(), reply.body().length);
                exchange.getResponseBody().write(reply.body());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
