package dev.tessera.query.exec;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.group.ValueDictionary;
import dev.tessera.core.source.GlobalIds;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives values the ids by which all threads of one execution count them. With a global dictionary, a value that it has gets its id
 * from there, and so unites with stored sets; any other is in no stored set, and gets a negative id. Safe for many threads.
 */
final class ValueIds {
    private final ValueDictionary seen;
    private final @Nullable String dictionary;
    private final GlobalIds global;
    private final Budget.Reservation memory;

    /** Remembered, since a stream may give a value its global id while the query runs. */
    private final LongArrayList ids = new LongArrayList();

    private long sharedBytes;

    ValueIds(DataType type, @Nullable String dictionary, GlobalIds global, Budget.Reservation memory) {
        this.seen = new ValueDictionary(type);
        this.dictionary = dictionary;
        this.global = global;
        this.memory = memory;
    }

    /** One thread's view. It takes the lock only for values that it has not met. */
    final class Local {
        private final ValueDictionary met;
        private final LongArrayList known = new LongArrayList();

        private long localBytes;

        Local(DataType type) {
            this.met = new ValueDictionary(type);
        }

        Vector of(Vector values) {
            int[] numbers = met.encode(values);
            if (met.size() > known.size()) {
                known.addElements(known.size(), idsOf(tail(met, known.size())));
                long bytes = met.memoryBytes() + (long) Long.BYTES * known.size();
                memory.add(bytes - localBytes);
                localBytes = bytes;
            }
            VectorBuilder result = new VectorBuilder(DataType.BIGINT, numbers.length);
            for (int row = 0; row < numbers.length; row++) {
                if (values.isNull(row)) {
                    result.appendNull();
                } else {
                    result.appendLong(known.getLong(numbers[row]));
                }
            }
            return result.build();
        }
    }

    private synchronized long[] idsOf(Vector values) {
        int[] numbers = seen.encode(values);
        if (seen.size() > ids.size()) {
            int first = ids.size();
            LongVector found = dictionary == null ? null : global.find(dictionary, tail(seen, first));
            for (int number = first; number < seen.size(); number++) {
                ids.add(
                        found == null
                                ? number
                                : found.isNull(number - first) ? -1L - number : found.values()[number - first]);
            }
            long bytes = seen.memoryBytes() + (long) Long.BYTES * ids.size();
            memory.add(bytes - sharedBytes);
            sharedBytes = bytes;
        }
        return Arrays.stream(numbers).mapToLong(ids::getLong).toArray();
    }

    private static Vector tail(ValueDictionary values, int from) {
        return values.values().select(Rows.range(from, values.size()), values.size() - from);
    }
}
