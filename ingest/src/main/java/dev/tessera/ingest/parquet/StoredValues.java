package dev.tessera.ingest.parquet;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the values of a page that is not dictionary-encoded: numbers and booleans as longs, the rest as bytes. PLAIN is
 * decoded here in bulk, and the rarer encodings by Parquet's own readers.
 */
final class StoredValues {
    private static final int INT96_BYTES = 12;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Leaf leaf;
    private final ByteBuffer page;
    private final @Nullable ValuesReader reader;

    StoredValues(Leaf leaf, Encoding encoding, ByteBuffer page, int count) throws IOException {
        this.leaf = leaf;
        this.page = page.slice().order(ByteOrder.LITTLE_ENDIAN);
        boolean inBulk = encoding == Encoding.PLAIN && leaf.physical() != Type.BOOLEAN;
        // A page of NULLs may have no values at all, not even their header.
        this.reader = inBulk || !page.hasRemaining() ? null : libraryReader(leaf, encoding, this.page, count);
    }

    Vector read(int count) {
        if (leaf.physical() == Type.BYTE_ARRAY || leaf.physical() == Type.FIXED_LEN_BYTE_ARRAY || leaf.isInt96()) {
            return reader == null ? plainBytes(count) : libraryBytes(reader, count);
        }
        long[] values = new long[count];
        if (reader == null) {
            plainLongs(values);
        } else {
            for (int i = 0; i < count; i++) {
                values[i] = libraryLong(reader);
            }
        }
        return LongVector.of(DataType.BIGINT, values);
    }

    /** Moves past so many values, and gives those at some places among them, which ascend. */
    Vector pick(int count, int[] places) {
        Type type = leaf.physical();
        if (reader == null && type == Type.BYTE_ARRAY) {
            return plainStrings(count, places);
        } else if (reader != null || (type != Type.INT64 && type != Type.INT32)) {
            return read(count).select(places, places.length);
        }
        byte[] source = page.array();
        int at = page.arrayOffset() + page.position();
        page.position(page.position() + count * (type == Type.INT64 ? Long.BYTES : Integer.BYTES));
        long[] values = new long[places.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = type == Type.INT64
                    ? (long) LONGS.get(source, at + places[i] * Long.BYTES)
                    : (int) INTS.get(source, at + places[i] * Integer.BYTES);
        }
        return LongVector.of(DataType.BIGINT, values);
    }

    private Vector plainStrings(int count, int @Nullable [] places) {
        byte[] source = page.array();
        // Each value follows its length.
        int[] starts = new int[count + 1];
        int at = page.arrayOffset() + page.position();
        int signs = 0;
        for (int i = 0; i < count; i++) {
            starts[i] = at;
            int length = (int) INTS.get(source, at);
            signs |= length;
            at += length + Integer.BYTES;
        }
        starts[count] = at;
        page.position(Objects.checkIndex(signs < 0 ? -1 : at - page.arrayOffset(), page.limit() + 1));
        int size = places == null ? count : places.length;
        int[] offsets = new int[size + 1];
        for (int i = 0; i < size; i++) {
            int place = places == null ? i : places[i];
            offsets[i + 1] = offsets[i] + starts[place + 1] - starts[place] - Integer.BYTES;
        }
        byte[] bytes = new byte[offsets[size]];
        for (int i = 0; i < size; i++) {
            int from = starts[places == null ? i : places[i]] + Integer.BYTES;
            System.arraycopy(source, from, bytes, offsets[i], offsets[i + 1] - offsets[i]);
        }
        return new BytesVector(DataType.STRING, bytes, offsets, null, size);
    }

    private void plainLongs(long[] values) {
        int at = page.position();
        Type type = leaf.physical();
        if (type == Type.INT64 || type == Type.DOUBLE) {
            page.asLongBuffer().get(values);
            page.position(at + values.length * Long.BYTES);
        } else {
            byte[] source = page.array();
            int first = page.arrayOffset() + at;
            for (int i = 0; i < values.length; i++) {
                values[i] = (int) INTS.get(source, first + i * Integer.BYTES);
            }
            page.position(at + values.length * Integer.BYTES);
        }
        for (int i = 0; (type == Type.DOUBLE || type == Type.FLOAT) && i < values.length; i++) {
            values[i] = Values.encodeDouble(
                    type == Type.DOUBLE ? Double.longBitsToDouble(values[i]) : Float.intBitsToFloat((int) values[i]));
        }
    }

    private Vector plainBytes(int count) {
        if (leaf.physical() == Type.BYTE_ARRAY) {
            return plainStrings(count, null);
        }
        int width = leaf.isInt96() ? INT96_BYTES : leaf.element().getType_length();
        int[] offsets = new int[count + 1];
        Arrays.setAll(offsets, i -> i * width);
        byte[] bytes = new byte[Objects.checkIndex(offsets[count], page.remaining() + 1)];
        page.get(bytes);
        return new BytesVector(DataType.STRING, bytes, offsets, null, count);
    }

    private long libraryLong(ValuesReader values) {
        return switch (leaf.physical()) {
            case BOOLEAN -> values.readBoolean() ? 1 : 0;
            case INT32 -> values.readInteger();
            case INT64 -> values.readLong();
            case FLOAT -> Values.encodeDouble(values.readFloat());
            case DOUBLE -> Values.encodeDouble(values.readDouble());
            case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> throw new IllegalStateException("bytes are not longs");
        };
    }

    private static Vector libraryBytes(ValuesReader values, int count) {
        VectorBuilder out = new VectorBuilder(DataType.STRING, count);
        for (int i = 0; i < count; i++) {
            byte[] value = values.readBytes().getBytesUnsafe();
            out.appendBytes(value, 0, value.length);
        }
        return out.build();
    }

    private static ValuesReader libraryReader(Leaf leaf, Encoding encoding, ByteBuffer page, int count)
            throws IOException {
        PrimitiveTypeName physical = leaf.physical() == Type.BYTE_ARRAY
                ? PrimitiveTypeName.BINARY
                : PrimitiveTypeName.valueOf(leaf.physical().name());
        PrimitiveType type = new PrimitiveType(
                PrimitiveType.Repetition.OPTIONAL, physical, leaf.element().getType_length(), leaf.name());
        ValuesReader reader = org.apache.parquet.column.Encoding.valueOf(encoding.name())
                .getValuesReader(new ColumnDescriptor(new String[] {leaf.name()}, type, 0, 1), ValuesType.VALUES);
        reader.initFromPage(count, ByteBufferInputStream.wrap(page));
        return reader;
    }
}
