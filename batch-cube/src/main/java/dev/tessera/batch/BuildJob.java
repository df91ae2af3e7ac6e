package dev.tessera.batch;

import dev.tessera.client.ServerAddress;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.split.Split;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.BatchShuffleMode;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * The Flink job of one build.
 *
 * <pre>
 * splits ─► read: join, encode, aggregate ─► runs, as whole parts ─► cube: merge, derive cuboids, store
 * </pre>
 *
 * <p>Tasks ask the build's {@link BuildSession} where each run goes and tell it what they made; it does the committing.
 * Cubing starts only when all reading has ended, so a bad row fails the build before anything is published. A failed job
 * is not restarted by Flink: its session would count rows twice.
 *
 * @param wanted whole periods
 */
public record BuildJob(
        ServerAddress server, String sessionId, List<Split> splits, List<TimeRange> wanted, int parallelism)
        implements Serializable {
    private static final long MIN_SPLIT_BYTES = 2 << 20;
    private static final long MAX_SPLIT_BYTES = 256 << 20;
    private static final int SPLITS_PER_TASK = 4;

    /** A size of split that keeps every task busy, even when the source is one file. */
    public static long splitBytes(long sourceBytes, int parallelism) {
        return Math.max(MIN_SPLIT_BYTES, Math.min(MAX_SPLIT_BYTES, sourceBytes / parallelism / SPLITS_PER_TASK));
    }

    public void addTo(StreamExecutionEnvironment environment) {
        environment.configure(new Configuration()
                .set(PipelineOptions.OBJECT_REUSE, true)
                .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)
                .set(ExecutionOptions.BATCH_SHUFFLE_MODE, BatchShuffleMode.ALL_EXCHANGES_PIPELINED)
                .set(JobManagerOptions.SCHEDULER, JobManagerOptions.SchedulerType.Default)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none"));
        environment.setParallelism(parallelism);
        // Task, shard, role and the part's bytes.
        TypeInformation<Tuple4<Integer, Integer, String, byte[]>> runs =
                Types.TUPLE(Types.INT, Types.INT, Types.STRING, Types.PRIMITIVE_ARRAY(Types.BYTE));
        Partitioner<Integer> toTask = (task, tasks) -> task;
        int[] readers = readers();
        environment
                .fromSequence(0, splits.size() - 1L)
                .setParallelism(1)
                .name("splits")
                .partitionCustom(toTask, split -> readers[split.intValue()])
                .transform("read", runs, new ReadOperator(this))
                .partitionCustom(toTask, run -> run.f0)
                .transform("cube", Types.INT, new CubeOperator(server, sessionId))
                .sinkTo(new DiscardingSink<>());
    }

    /** Gives each task a stretch of splits of equal bytes. Neighbours hold the same periods, and so roll up together. */
    private int[] readers() {
        double total = splits.stream().mapToLong(Split::bytes).sum() + 1.0;
        int[] readers = new int[splits.size()];
        long before = 0;
        for (int split = 0; split < readers.length; split++) {
            long bytes = splits.get(split).bytes();
            readers[split] = (int) ((before + bytes / 2.0) / total * parallelism);
            before += bytes;
        }
        return readers;
    }
}
