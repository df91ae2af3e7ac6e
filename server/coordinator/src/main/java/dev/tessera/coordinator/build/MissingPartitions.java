package dev.tessera.coordinator.build;

import dev.tessera.core.model.TimeRange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;

/** Finds the periods of an order whose partitions have not landed. */
final class MissingPartitions {
    private MissingPartitions() {}

    /**
     * A range with an end expects a partition for each period from the source's first on. Any range with a bound expects
     * at least one. With dt=03-02 and dt=03-04, the range 03-01 to 03-06 misses March 3 and 5, and "from 03-02" nothing.
     *
     * @param landed whole periods, in order
     * @param currentPeriodEnd an end after this, such as the year 2100, means "all that there is"
     * @param anyPartitionBefore whether the source has a partition before a time
     */
    static List<TimeRange> of(
            BuildOrder order, List<TimeRange> landed, long currentPeriodEnd, LongPredicate anyPartitionBefore) {
        List<TimeRange> missing = new ArrayList<>();
        for (TimeRange asked : order.asked()) {
            List<TimeRange> wanted = TimeRange.intersect(order.ranges(), List.of(asked));
            List<TimeRange> there = TimeRange.intersect(wanted, landed);
            if (there.isEmpty() && !asked.equals(TimeRange.ALL)) {
                missing.addAll(wanted);
            } else if (asked.to() <= currentPeriodEnd) {
                long first = there.get(0).from();
                TimeRange.subtract(wanted, landed).stream()
                        .filter(hole -> hole.from() > first || (hole.bounded() && anyPartitionBefore.test(hole.from())))
                        .forEach(missing::add);
            }
        }
        return TimeRange.coalesce(missing);
    }
}
