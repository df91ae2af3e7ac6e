package dev.tessera.realtime.scan;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.ingest.AcceptedTimes;
import dev.tessera.ingest.RowScreen;
import dev.tessera.ingest.format.EventDecoder;
import dev.tessera.ingest.lookup.Lookups;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.source.EventFormats;
import dev.tessera.store.blob.BlobStore;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Tells which records a cube's stream would reject, for those of which the catalog does not say. Not thread-safe. */
final class StreamRules implements AutoCloseable {
    private final EventDecoder decoder;
    private final Lookups lookups;
    private final RowScreen screen;

    StreamRules(CubeState cube, BlobStore store, Clock clock) {
        CubeModel model = cube.model();
        this.decoder = EventFormats.of(requireNonNull(model.fact().stream())).decoder(Projection.ofStream(model));
        this.lookups = Lookups.ofStream(model, cube.lookups(), store);
        this.screen = new RowScreen(model, lookups, AcceptedTimes.stream(clock));
    }

    List<ConsumerRecord<ByteBuffer, ByteBuffer>> sound(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> decoded = new ArrayList<>();
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
            if (decoder.add(record.value()) == null) {
                decoded.add(record);
            }
        }
        BitSet rejected = decoded.isEmpty() ? new BitSet() : screen.rejected(decoder.take());
        return IntStream.range(0, decoded.size())
                .filter(row -> !rejected.get(row))
                .mapToObj(decoded::get)
                .toList();
    }

    @Override
    public void close() {
        lookups.close();
    }
}
