package dev.tessera.core.column;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The states of a distinct count or a sketch. Most cells of a cube hold few members, so row {@code i} keeps them inline,
 * sorted, from {@code offsets[i]} up to {@code offsets[i + 1]}; only a large cell has a {@link Summary} object, which
 * stands for further members. No row is NULL.
 */
public record CollectionVector(long[] members, int[] offsets, Summary @Nullable [] summaries, int size)
        implements Vector {
    /** Many members in compact form: a bitmap or a sketch. It never changes. */
    public interface Summary {
        ByteBuffer serialized();

        long memoryBytes();
    }

    public @Nullable Summary summary(int row) {
        return summaries == null ? null : summaries[row];
    }

    @Override
    public DataType type() {
        return DataType.BIGINT;
    }

    @Override
    public boolean isNull(int row) {
        return false;
    }

    @Override
    public Object value(int row) {
        throw new UnsupportedOperationException("a state has no value until its aggregate is finished");
    }

    @Override
    public CollectionVector select(int[] rows, int count) {
        int[] starts = Rows.selectOffsets(offsets, rows, count);
        long[] selected = new long[starts[count]];
        Summary[] selectedSummaries = summaries == null ? null : new Summary[count];
        for (int i = 0; i < count; i++) {
            System.arraycopy(members, offsets[rows[i]], selected, starts[i], starts[i + 1] - starts[i]);
            if (selectedSummaries != null) {
                selectedSummaries[i] = summary(rows[i]);
            }
        }
        return new CollectionVector(selected, starts, selectedSummaries, count);
    }

    @Override
    public long memoryBytes() {
        long bytes = 8L * members.length + 4L * offsets.length;
        for (int row = 0; summaries != null && row < size; row++) {
            bytes += summaries[row] == null ? 4 : summaries[row].memoryBytes();
        }
        return bytes;
    }
}
