package dev.tessera.bench.peer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;

/** One way of answering a query, as rows of text. It needs only the JDK, so peers' JVMs time theirs with it too. */
public interface Plan extends Callable<List<List<String>>> {
    /** Repeats it for the period, and at least so often. */
    default double medianMillis(Duration period, int minRuns) throws Exception {
        List<Long> nanos = new ArrayList<>();
        long end = System.nanoTime() + period.toNanos();
        while (nanos.size() < minRuns || System.nanoTime() - end < 0) {
            long start = System.nanoTime();
            call();
            nanos.add(System.nanoTime() - start);
        }
        Collections.sort(nanos);
        return (double) nanos.get(nanos.size() / 2) / 1e6;
    }
}
