package dev.tessera.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ApiClientTest {
    private final AtomicInteger requests = new AtomicInteger();
    private HttpServer server;

    record Count(int rows) {}

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void recordsGoBothWaysOverOneConnection() throws IOException {
        Set<InetSocketAddress> connections = new HashSet<>();
        ApiClient api = serve(exchange -> {
            connections.add(exchange.getRemoteAddress());
            reply(
                    exchange,
                    200,
                    "application/json",
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        });
        for (int rows = 0; rows < 3; rows++) {
            assertThat(api.call("/echo", new Count(rows), Count.class)).isEqualTo(new Count(rows));
        }
        assertThat(connections).hasSize(1);
    }

    @Test
    void aCallIsNotSentAgainAfterALostReply() throws IOException {
        ApiClient api = serve(exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.close();
        });
        assertFails(() -> api.call("/count", new Count(1), Count.class), ErrorCode.UNAVAILABLE, "does not answer");
        assertThat(requests).hasValue(1);
    }

    @Test
    void halfAReplyIsNoReply() throws IOException {
        ApiClient api = serve(exchange -> {
            exchange.sendResponseHeaders(200, 16);
            exchange.getResponseBody().write(new byte[8]);
            exchange.getResponseBody().flush();
            throw new IOException("the server dies");
        });
        assertFails(() -> api.callRepeatable("/ids", new byte[1]), ErrorCode.UNAVAILABLE, "does not answer");
    }

    @Test
    void commandsAndTasksSeeTheServersError() throws IOException {
        ApiClient api = serve(exchange -> reply(exchange, 401, "application/json", """
                {"error": {"code": "unauthorized", "message": "Wrong token"}}"""));
        assertFails(() -> api.get("/cubes"), ErrorCode.UNAUTHORIZED, "Wrong token");
        assertFails(() -> api.call("/count", new Count(1), Count.class), ErrorCode.UNAUTHORIZED, "Wrong token");
    }

    @Test
    void aProxysErrorPageIsAnOutage() throws IOException {
        ApiClient api = serve(exchange -> reply(exchange, 502, "text/html", "<h1>Oops</h1>"));
        assertFails(() -> api.get("/cubes"), ErrorCode.UNAVAILABLE, api.url() + " answered 502 Bad Gateway");
        assertFails(
                () -> api.call("/count", new Count(1), Count.class),
                ErrorCode.UNAVAILABLE,
                "The Tessera server at " + api.url() + " does not answer: java.io.IOException: HTTP status 502");
    }

    @Test
    void anInterruptEndsACallToAFrozenServer() throws IOException {
        Thread caller = Thread.currentThread();
        CountDownLatch thawed = new CountDownLatch(1);
        ApiClient api = serve(exchange -> {
            caller.interrupt();
            Uninterruptibles.awaitUninterruptibly(thawed);
        });
        try {
            assertFails(() -> api.call("/count", new Count(1), Count.class), ErrorCode.CANCELLED, "Interrupted");
            assertThat(Thread.interrupted()).isTrue();
        } finally {
            thawed.countDown();
        }
    }

    private ApiClient serve(HttpHandler handler) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/api/v1/", exchange -> {
            requests.incrementAndGet();
            handler.handle(exchange);
        });
        server.start();
        return new ApiClient(
                new ServerAddress("http://localhost:" + server.getAddress().getPort(), "token"));
    }

    private static void reply(HttpExchange exchange, int status, String type, String body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().add("Content-Type", type);
            exchange.sendResponseHeaders(status, body.length());
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    private static void assertFails(ThrowingCallable call, ErrorCode code, String message) {
        assertThatThrownBy(call)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        TesseraException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }
}
