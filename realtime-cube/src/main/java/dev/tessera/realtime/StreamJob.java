package dev.tessera.realtime;

import dev.tessera.client.ServerAddress;
import java.io.Serializable;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * The Flink job of one run of a cube's stream: subtasks that each read some partitions and commit by themselves, with no
 * shuffle and no checkpoint. It restarts without limit, and finishes when its run is over. Tasks fetch the cube's
 * definition from the server, so no Kafka setting is in the job graph.
 *
 * @param run from {@link StreamLedger#nextRun}
 */
public record StreamJob(ServerAddress server, String cubeId, long run, int parallelism) implements Serializable {
    public void addTo(StreamExecutionEnvironment environment) {
        environment.configure(new Configuration()
                .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING)
                .set(PipelineOptions.OPERATOR_CHAINING, true)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, Integer.MAX_VALUE));
        environment.getCheckpointConfig().disableCheckpointing();
        environment
                .setParallelism(parallelism)
                .fromSequence(1, parallelism)
                .flatMap(new WriterFunction(this), Types.VOID)
                .name("Kafka to deltas")
                .sinkTo(new DiscardingSink<>());
    }
}
