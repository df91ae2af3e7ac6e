package dev.tessera.realtime;

import dev.tessera.realtime.protocol.StreamProtocol;
import dev.tessera.realtime.task.StreamWriter;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;

/** Runs a {@link StreamWriter} in each subtask. Each is sent one number, which only starts it. */
final class WriterFunction extends RichFlatMapFunction<Long, Void> {
    private static final long serialVersionUID = 1L;

    private final StreamJob job;

    WriterFunction(StreamJob job) {
        this.job = job;
    }

    @Override
    public void flatMap(Long start, Collector<Void> nothing) throws InterruptedException {
        TaskInfo task = getRuntimeContext().getTaskInfo();
        StreamProtocol.Writer identity =
                new StreamProtocol.Writer(job.run(), task.getIndexOfThisSubtask(), task.getAttemptNumber());
        try (StreamWriter writer = new StreamWriter(
                job.server(),
                job.cubeId(),
                identity,
                task.getNumberOfParallelSubtasks(),
                System.getenv(),
                Clock.systemUTC())) {
            for (Optional<Duration> rest = writer.step(); rest.isPresent(); rest = writer.step()) {
                TimeUnit.MILLISECONDS.sleep(rest.get().toMillis());
            }
        }
    }
}
