package dev.tessera.bench.comparison;

import com.google.common.math.Quantiles;
import java.util.Arrays;

/** Clocks and averages. */
public final class Timing {
    private Timing() {}

    public interface Work {
        void run() throws Exception;
    }

    public static double seconds(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return secondsSince(start);
    }

    public static double secondsSince(long nanoTime) {
        return (double) (System.nanoTime() - nanoTime) / 1e9;
    }

    public static double processorSeconds(ProcessHandle process) {
        return (double) process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }

    public static double median(double... values) {
        return Quantiles.median().compute(values);
    }

    public static double geometricMean(double... values) {
        return Math.exp(Arrays.stream(values).map(Math::log).average().orElseThrow());
    }

    public static double percentile(int index, double... values) {
        return Quantiles.percentiles().index(index).compute(values);
    }
}
