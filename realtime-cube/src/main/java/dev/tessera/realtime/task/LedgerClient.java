package dev.tessera.realtime.task;

import dev.tessera.client.ApiClient;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.realtime.kafka.Loss;
import dev.tessera.realtime.kafka.TopicBounds;
import dev.tessera.realtime.protocol.StreamProtocol;
import dev.tessera.realtime.protocol.StreamProtocol.Batch;
import dev.tessera.realtime.protocol.StreamProtocol.Claim;
import dev.tessera.realtime.protocol.StreamProtocol.Claimed;
import dev.tessera.realtime.protocol.StreamProtocol.Guidance;
import dev.tessera.realtime.protocol.StreamProtocol.Report;
import dev.tessera.realtime.protocol.StreamProtocol.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A writer's side of the {@link StreamProtocol}. */
record LedgerClient(ApiClient server, String cubeId, Writer writer) {
    Claimed claim(TopicBounds bounds, List<Integer> partitions, @Nullable String formerTopicId) {
        return call(
                StreamProtocol.CLAIM,
                new Claim(writer, bounds.topicId(), bounds.earliest(), partitions, formerTopicId),
                Claimed.class);
    }

    Guidance commit(Batch batch) {
        return call(StreamProtocol.COMMIT, batch, Guidance.class);
    }

    Guidance report(@Nullable String problem) {
        return call(StreamProtocol.REPORT, new Report(writer, problem), Guidance.class);
    }

    void caughtUp(Set<Integer> partitions, int topicPartitions, Duration ago) {
        call(
                StreamProtocol.CAUGHT_UP,
                new StreamProtocol.CaughtUp(writer, partitions, topicPartitions, ago.toMillis() + 1),
                Guidance.class);
    }

    /** Ends the run, and returns the exception that ends this writer. */
    TesseraException fail(Loss loss) {
        call(StreamProtocol.FAIL, new StreamProtocol.Failure(writer, loss), Guidance.class);
        return new TesseraException(ErrorCode.NOT_FOUND, loss.description());
    }

    private <T> T call(String action, Object request, Class<T> reply) {
        return server.call(ApiClient.path("internal", "streams", cubeId, action), request, reply);
    }
}
