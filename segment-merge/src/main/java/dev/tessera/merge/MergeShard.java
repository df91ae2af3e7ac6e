package dev.tessera.merge;

import dev.tessera.core.cubing.Cuber;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Layout;
import dev.tessera.core.segment.Blob;
import dev.tessera.core.segment.FileSpool;
import dev.tessera.core.segment.Part;
import dev.tessera.core.segment.PartSlice;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Slice;
import dev.tessera.store.part.PartUploader;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * One part that a rewrite writes, here or in a Flink task.
 *
 * @param fields the fingerprints of those that all its inputs hold
 */
public record MergeShard(Layout.Role role, Set<String> fields, List<Input> inputs) {
    public record Input(Slice slice, PartRef part) {}

    /** Writes it and makes it durable. */
    public PartRef write(
            CubeModel model, Function<PartRef, Blob> blobs, Cuber cuber, Path scratch, PartUploader uploader) {
        Layout layout = model.layouts().stream()
                .filter(each -> each.role() == role)
                .findAny()
                .orElseThrow();
        // Opened apart from any cache, so that their dictionaries are let go after each shard.
        List<PartSlice> parts = inputs.stream()
                .map(input ->
                        PartSlice.of(new Part(input.part().key(), blobs.apply(input.part())), input.slice(), model))
                .toList();
        try (FileSpool spool = new FileSpool(scratch)) {
            return uploader.put(role, spool, cuber.write(parts, layout.retaining(fields), model.cuboids(), spool));
        }
    }
}
