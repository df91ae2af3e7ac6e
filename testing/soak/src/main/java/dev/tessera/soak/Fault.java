package dev.tessera.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Random;
import java.util.Set;

/** What the soak does to a running system. Each returns once the system is up again. */
enum Fault {
    KILL_SERVER,
    KILL_SERVER_AND_WIPE_CACHE,
    FREEZE_SERVER,
    FULL_DISK,
    KILL_BROKER,
    FREEZE_BROKER,
    STOP_AND_START_STREAM,
    CHANGE_DEFINITION,
    KILL_TASK_MANAGER,
    KILL_JOB_MANAGER;

    /** Those that can strike whether or not Flink has processes of its own. */
    static Set<Fault> anywhere() {
        return EnumSet.complementOf(EnumSet.of(KILL_TASK_MANAGER, KILL_JOB_MANAGER));
    }

    static Set<Fault> of(Deployment deployment) {
        return deployment.flink().isPresent() ? EnumSet.allOf(Fault.class) : anywhere();
    }

    void inject(Deployment deployment, Random random) throws IOException, InterruptedException {
        Duration pause = Duration.ofMillis(random.nextInt(200, 6000));
        switch (this) {
            case KILL_SERVER -> deployment.crashServer(false);
            case KILL_SERVER_AND_WIPE_CACHE -> deployment.crashServer(true);
            case FREEZE_SERVER -> deployment.freezeServer(pause);
            case FULL_DISK -> deployment.refuseWrites(pause);
            case KILL_BROKER -> deployment.crashBroker();
            case KILL_TASK_MANAGER -> deployment.flink().orElseThrow().crashTaskManager();
            case KILL_JOB_MANAGER -> deployment.flink().orElseThrow().crashJobManager();
            case FREEZE_BROKER -> deployment.freezeBroker(pause);
            case STOP_AND_START_STREAM -> {
                deployment.command("stream", "stop", "soak_cube").outOrThrow();
                deployment.command("stream", "start", "soak_cube").outOrThrow();
            }
            case CHANGE_DEFINITION -> deployment.apply(", \"seq % " + random.nextInt(2, 5) + " = 0 AS sampled\"");
        }
    }
}
