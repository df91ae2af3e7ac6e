package dev.tessera.sql.expr;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Joins values into bytes that are equal only if all values are; NULL if any is. Each value is its physical form, after
 * its length if it is stored as bytes. Global dictionaries keep these bytes, so the encoding never changes.
 */
final class RowKeyKernel implements Evaluator {
    private final List<Evaluator> operands;
    private ByteBuffer key = ByteBuffer.allocate(64);

    RowKeyKernel(List<Evaluator> operands) {
        this.operands = operands;
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        Vector[] columns = new Vector[operands.size()];
        boolean[] nulls = null;
        for (int i = 0; i < columns.length; i++) {
            columns[i] = operands.get(i).evaluate(batch).flatten();
            nulls = Vectors.either(nulls, Vectors.nulls(columns[i]), batch.size());
        }
        VectorBuilder keys = new VectorBuilder(DataType.STRING, batch.size());
        for (int row = 0; row < batch.size(); row++) {
            if (nulls != null && nulls[row]) {
                keys.appendNull();
                continue;
            }
            key.clear();
            for (Vector column : columns) {
                append(column, row);
            }
            keys.appendBytes(key.array(), 0, key.position());
        }
        return keys.build();
    }

    private void append(Vector column, int row) {
        if (column instanceof BytesVector text) {
            reserve(Integer.BYTES + text.length(row));
            key.putInt(text.length(row)).put(text.bytes(), text.offsets()[row], text.length(row));
        } else {
            reserve(Long.BYTES);
            key.putLong(((LongVector) column).values()[row]);
        }
    }

    private void reserve(int bytes) {
        if (key.remaining() < bytes) {
            key = ByteBuffer.allocate(2 * (key.position() + bytes)).put(key.flip());
        }
    }
}
