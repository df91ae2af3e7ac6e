package dev.tessera.coordinator.build;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.math.LongMath;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.source.SourceFile;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The files of a batch source at one moment. */
public final class SourceListing {
    private final List<SourceFile> files;
    /** Those with a partition, by the start of its reach. */
    private final NavigableMap<Long, List<SourceFile>> byReach = new TreeMap<>();

    private final String unpartitioned;
    private long longestReach;

    /**
     * Hashes that change when a file is added, removed or written.
     *
     * @param read of all that a period's build reads
     * @param own of the period's own partitions, without their neighbours
     */
    public record Signature(
            @JsonProperty("read") String read,
            @JsonProperty("own") String own) {}

    public SourceListing(List<SourceFile> files) {
        this.files = files;
        this.unpartitioned = SourceFile.signature(
                files.stream().filter(file -> file.reach() == null).toList());
        for (SourceFile file : files) {
            TimeRange reach = file.reach();
            if (reach != null) {
                byReach.computeIfAbsent(reach.from(), start -> new ArrayList<>())
                        .add(file);
                longestReach = Math.max(longestReach, reach.to() - reach.from());
            }
        }
    }

    public List<SourceFile> files() {
        return files;
    }

    public Signature signature(TimeRange period) {
        List<SourceFile> read =
                byReach.subMap(LongMath.saturatedSubtract(period.from(), longestReach), period.to()).values().stream()
                        .flatMap(List::stream)
                        .filter(file -> requireNonNull(file.reach()).overlaps(period))
                        .toList();
        List<SourceFile> own = read.stream()
                .filter(file -> requireNonNull(file.partitionRange()).overlaps(period))
                .toList();
        return new Signature(unpartitioned + SourceFile.signature(read), unpartitioned + SourceFile.signature(own));
    }

    /** The times that partitions with files are for. */
    public List<TimeRange> partitions() {
        return TimeRange.coalesce(files.stream()
                .map(SourceFile::partitionRange)
                .filter(Objects::nonNull)
                .toList());
    }

    public long bytes() {
        return files.stream().mapToLong(SourceFile::length).sum();
    }
}
