package dev.tessera.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.javalin.Javalin;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DisconnectWatchTest {
    private static final byte[] REQUEST =
            "POST /work HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".getBytes(UTF_8);

    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch cancelled = new CountDownLatch(1);
    private Javalin server;

    @AfterEach
    void stop() {
        server.stop();
    }

    @Test
    void cancelsWorkWhenTheClientHangsUp() throws Exception {
        try (Socket client = connect(Duration.ofMinutes(1))) {
            client.getOutputStream().write(REQUEST);
            started.await();
        }
        assertThat(cancelled.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void answersAClientThatWaits() throws Exception {
        try (Socket client = connect(Duration.ofMillis(700))) {
            client.getOutputStream().write(REQUEST);
            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .endsWith("done");
        }
    }

    private Socket connect(Duration work) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        server = Javalin.create(config -> config.routes.post("/work", context -> {
                    try (DisconnectWatch unused = DisconnectWatch.start(context, cancelled::countDown)) {
                        started.countDown();
                        context.result(cancelled.await(work.toMillis(), TimeUnit.MILLISECONDS) ? "cancelled" : "done");
                    }
                }))
                .start(loopback.getHostAddress(), 0);
        return new Socket(loopback, server.port());
    }
}
