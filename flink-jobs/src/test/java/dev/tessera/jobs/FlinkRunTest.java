package dev.tessera.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.ErrorCode;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.flink.runtime.jobmaster.JobMasterException;
import org.apache.flink.util.FlinkException;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.Test;

class FlinkRunTest {
    @Test
    void aLostTaskManagerIsKnownByTheTypeOfItsFailure() {
        for (Exception cause :
                List.of(new JobMasterException("a"), new TimeoutException("b"), new FlinkException("c"))) {
            assertThat(codeOf(cause)).isEqualTo(ErrorCode.UNAVAILABLE);
        }
        assertThat(codeOf(new IllegalStateException("TaskManager 1 is no longer reachable")))
                .isEqualTo(ErrorCode.INTERNAL);
    }

    private static ErrorCode codeOf(Exception cause) {
        return FlinkRun.explain(new SerializedThrowable(new FlinkException("The job failed", cause)))
                .code();
    }
}
