package dev.tessera.query.scan;

import dev.tessera.query.exec.CubeScan;
import java.util.Comparator;

/**
 * A scan that gives the answer, with what it may lack beside other cubes on the same table.
 *
 * @param uncoveredMicros the wanted time for which only another cube has data
 * @param lackedRows how many more rows a cube on another time column has
 */
public record PlannedScan(CubeScan scan, double uncoveredMicros, long lackedRows) {
    /** Coverage first, then cost, unless that would tell of hidden rows. */
    public static final Comparator<PlannedScan> BEST_FIRST = Comparator.comparingDouble(PlannedScan::uncoveredMicros)
            .thenComparingLong(PlannedScan::lackedRows)
            .thenComparingLong(planned ->
                    planned.scan().spec().hidesRows() ? 0 : planned.scan().rows());
}
