package dev.tessera.coordinator.job;

import dev.tessera.client.Job;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a running job tells of itself. It is stored at each step, and is safe for many threads. */
public final class JobProgress {
    private static final int MAX_LINES = 200;

    private final Job initial;
    private final Clock clock;
    private final Consumer<Job> store;
    private final List<String> warnings = new ArrayList<>();
    private final List<Job.Step> steps = new ArrayList<>();
    private final Deque<String> log;
    private @Nullable String step;
    private Instant stepStarted;
    private long done;
    private long total;
    private long rows;

    public JobProgress(Job initial, Clock clock, Consumer<Job> store) {
        this.initial = initial;
        this.clock = clock;
        this.store = store;
        this.log = new ArrayDeque<>(initial.history().log());
        this.stepStarted = clock.instant();
    }

    /** The same over all attempts. */
    public String jobId() {
        return initial.id();
    }

    /** Begins a step, unless it is the current one. */
    public synchronized void step(String name, long newTotal) {
        if (!name.equals(step)) {
            currentStep().filter(ended -> steps.size() < MAX_LINES).ifPresent(steps::add);
            step = name;
            stepStarted = clock.instant();
            done = 0;
            total = newTotal;
            store.accept(running());
        }
    }

    public synchronized void advance(long amount, long moreRows) {
        done += amount;
        rows += moreRows;
    }

    public synchronized void log(String line) {
        if (log.size() == MAX_LINES) {
            log.removeFirst();
        }
        log.add(clock.instant().truncatedTo(ChronoUnit.SECONDS) + " " + line);
    }

    public synchronized void warn(String warning) {
        if (!warnings.contains(warning)) {
            warnings.add(warning);
            log(warning);
        }
    }

    Job running() {
        return snapshot(Job.State.RUNNING, null, null);
    }

    synchronized Job snapshot(Job.State state, @Nullable String summary, @Nullable String error) {
        return new Job(
                initial.id(),
                initial.cube(),
                initial.kind(),
                state,
                new Job.Progress(state.active() ? step : null, done, total, rows),
                new Job.Outcome(summary, error, List.copyOf(warnings)),
                new Job.History(
                        Stream.concat(steps.stream(), currentStep().stream()).toList(),
                        List.copyOf(log),
                        initial.history().attempts() + 1,
                        initial.history().created(),
                        state.active() ? null : clock.instant()));
    }

    private Optional<Job.Step> currentStep() {
        return Optional.ofNullable(step)
                .map(name -> new Job.Step(
                        name,
                        stepStarted,
                        Duration.between(stepStarted, clock.instant()).toMillis()));
    }
}
