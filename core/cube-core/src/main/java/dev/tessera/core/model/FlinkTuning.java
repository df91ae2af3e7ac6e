package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a cube, a project or the server says about Flink jobs. Null leaves the choice to the next of these.
 *
 * @param parallelism the tasks of a build or merge
 * @param settings Flink's own, for each job
 */
public record FlinkTuning(
        @JsonProperty("parallelism") @Nullable Integer parallelism,
        @JsonProperty("stream_parallelism") @Nullable Integer streamParallelism,
        @JsonProperty("settings") Map<String, String> settings) {
    public static final FlinkTuning NONE = new FlinkTuning(null, null, Map.of());

    /** This, with what it leaves open taken from the other. */
    public FlinkTuning over(FlinkTuning other) {
        Map<String, String> merged = new TreeMap<>(other.settings);
        merged.putAll(settings);
        return new FlinkTuning(
                parallelism == null ? other.parallelism : parallelism,
                streamParallelism == null ? other.streamParallelism : streamParallelism,
                merged);
    }
}
