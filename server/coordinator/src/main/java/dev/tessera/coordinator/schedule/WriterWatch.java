package dev.tessera.coordinator.schedule;

import dev.tessera.ingest.files.FileStore.Entry;
import dev.tessera.ingest.source.WriterSigns;
import dev.tessera.ingest.split.SourceFile;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells, over the repeated looks of one run of a schedule, whether files may still be being written. */
final class WriterWatch {
    private static final Duration QUIET = Duration.ofMinutes(1);

    /** As long as {@link #QUIET} at the usual pause. It serves for files whose times come from a clock that is ahead. */
    private static final int QUIET_LOOKS = 6;

    /** Ten minutes at the usual pause. */
    private static final int MAX_LOOKS_AT_GROWING_SOURCE = 60;

    /** By file signature, the look that first saw it. */
    private final Map<String, Integer> firstSeen = new HashMap<>();

    private int look;
    private int looksAtGrowingSource;

    void nextLook() {
        look++;
    }

    /** The path of something that shows a writer at work on a partition's files. */
    Optional<String> inPartition(List<SourceFile> files, WriterSigns signs, Instant now) {
        Optional<String> recent = recent(files, signs, now);
        return signs(files, signs, now).stream().map(Entry::path).findFirst().or(() -> recent);
    }

    /**
     * Likewise for a source without partitions. That may be a log which never stops growing, so in the end only a job's
     * staging folder is waited for.
     */
    Optional<String> inWholeSource(List<SourceFile> files, WriterSigns signs, Instant now) {
        Optional<String> writer = inPartition(files, signs, now);
        if (writer.isPresent() && ++looksAtGrowingSource > MAX_LOOKS_AT_GROWING_SOURCE) {
            writer = signs(files, signs, now).stream()
                    .filter(Entry::folder)
                    .map(Entry::path)
                    .findFirst();
        }
        if (writer.isEmpty()) {
            looksAtGrowingSource = 0;
        }
        return writer;
    }

    private Optional<String> recent(List<SourceFile> files, WriterSigns signs, Instant now) {
        List<SourceFile> recent = files.stream()
                .filter(file -> file.modified() > now.minus(QUIET).toEpochMilli() && !signs.committed(file))
                .toList();
        recent.forEach(file -> firstSeen.putIfAbsent(file.signature(), look));
        return recent.stream()
                .filter(file -> look - firstSeen.getOrDefault(file.signature(), look) < QUIET_LOOKS)
                .map(SourceFile::path)
                .findFirst();
    }

    private static List<Entry> signs(List<SourceFile> files, WriterSigns signs, Instant now) {
        return files.stream()
                .flatMap(file -> signs.unfinished(file, now).stream())
                .distinct()
                .toList();
    }
}
