package dev.tessera.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.sandbox.kafka.LineProducer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sends calls to Kafka: the day so far, and then live ones. */
final class Traffic {
    private static final Duration TICK = Duration.ofMillis(100);
    private static final int CALLS_PER_TICK = 20;

    private final LineProducer producer;
    private final Clock clock;
    private final RandomGenerator random;

    Traffic(LineProducer producer, Clock clock, RandomGenerator random) {
        this.producer = producer;
        this.clock = clock;
        this.random = random;
    }

    void catchUp(LocalDate today) throws IOException {
        send(ApiCall.between(today.atStartOfDay().toInstant(ZoneOffset.UTC), clock.instant(), random));
    }

    /** Sends live calls for about so long. */
    void sendLive(Duration duration) throws IOException, InterruptedException {
        for (long tick = 0; tick < duration.dividedBy(TICK); tick++) {
            send(Stream.generate(() -> ApiCall.at(clock.instant(), random)).limit(CALLS_PER_TICK));
            Thread.sleep(TICK.toMillis());
        }
    }

    private void send(Stream<ApiCall> calls) throws IOException {
        producer.send(new ByteArrayInputStream(
                calls.map(ApiCall::jsonLine).collect(Collectors.joining()).getBytes(UTF_8)));
    }
}
