package dev.tessera.ingest.lookup;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.group.Grouper;
import dev.tessera.dict.rocks.RocksInstance;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A lookup table in a RocksDB of its own, which lasts only until it is closed. Keys and values are rows: for each column
 * a length (-1 for NULL) and that many bytes.
 */
final class RocksLookup implements LookupTable {
    private final List<DataType> keyTypes;
    private final List<DataType> types;
    private final Path folder;
    /** Not a {@code RocksCache}: one that started over empty would make every join miss. */
    private final RocksInstance rocks;

    private RocksLookup(List<DataType> keyTypes, List<DataType> types, Path folder)
            throws RocksDBException, IOException {
        this.keyTypes = keyTypes;
        this.types = types;
        this.folder = folder;
        this.rocks = RocksInstance.open(folder, options -> {});
    }

    static RocksLookup load(
            List<DataType> keyTypes, Iterable<KeyedRows> blocks, int[] wanted, List<DataType> types, Path scratch) {
        try {
            Path folder = Files.createTempDirectory(Files.createDirectories(scratch), "lookup-");
            RocksLookup lookup = new RocksLookup(keyTypes, types, folder);
            try {
                lookup.fill(blocks, wanted);
                return lookup;
            } catch (RocksDBException | RuntimeException e) {
                lookup.close();
                throw e;
            }
        } catch (IOException | RocksDBException e) {
            throw failure(scratch, e);
        }
    }

    @Override
    public Matches probe(ColumnBatch keys) {
        Grouper distinct = new Grouper(keyTypes);
        int[] groups = distinct.assign(keys);
        List<byte @Nullable []> found = new ArrayList<>();
        try {
            // One at a time: multiGet would report a key in a damaged block as absent.
            for (byte[] key : encode(distinct.keys().columns(), distinct.groupCount())) {
                found.add(rocks.database().get(key));
            }
        } catch (RocksDBException e) {
            throw failure(folder, e);
        }
        List<VectorBuilder> columns = types.stream()
                .map(type -> new VectorBuilder(type, found.size()))
                .toList();
        for (byte[] row : found) {
            if (row == null) {
                columns.forEach(VectorBuilder::appendNull);
            } else {
                decode(row, columns);
            }
        }
        return new Matches(
                columns.stream()
                        .<Vector>map(column -> new DictionaryVector(column.build(), groups, keys.size()))
                        .toList(),
                IntStream.range(0, keys.size())
                        .filter(row -> found.get(groups[row]) == null)
                        .toArray());
    }

    @Override
    public void close() {
        rocks.close();
        try {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw failure(folder, e);
        }
    }

    private void fill(Iterable<KeyedRows> blocks, int[] wanted) throws RocksDBException {
        try (WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
                FlushOptions waiting = new FlushOptions().setWaitForFlush(true)) {
            for (KeyedRows block : blocks) {
                int size = block.keys().size();
                List<byte[]> keys = encode(block.keys().columns(), size);
                List<byte[]> values = encode(
                        Arrays.stream(wanted).mapToObj(block.columns()::column).toList(), size);
                try (WriteBatch batch = new WriteBatch()) {
                    for (int row = 0; row < size; row++) {
                        batch.put(keys.get(row), values.get(row));
                    }
                    rocks.database().write(unlogged, batch);
                }
            }
            rocks.database().flush(waiting);
            rocks.database().compactRange();
        }
    }

    private static List<byte[]> encode(List<Vector> columns, int size) {
        List<Vector> flat = columns.stream().map(Vector::flatten).toList();
        List<byte[]> rows = new ArrayList<>(size);
        for (int row = 0; row < size; row++) {
            ByteArrayDataOutput out = ByteStreams.newDataOutput();
            for (Vector column : flat) {
                if (column.isNull(row)) {
                    out.writeInt(-1);
                } else if (column instanceof BytesVector text) {
                    out.writeInt(text.length(row));
                    out.write(text.bytes(), text.offsets()[row], text.length(row));
                } else {
                    out.writeInt(Long.BYTES);
                    out.writeLong(((LongVector) column).values()[row]);
                }
            }
            rows.add(out.toByteArray());
        }
        return rows;
    }

    private static void decode(byte[] row, List<VectorBuilder> columns) {
        ByteBuffer in = ByteBuffer.wrap(row);
        for (VectorBuilder column : columns) {
            int length = in.getInt();
            if (length < 0) {
                column.appendNull();
            } else if (column.type().storedAsBytes()) {
                column.appendBytes(row, in.position(), length);
                in.position(in.position() + length);
            } else {
                column.appendLong(in.getLong());
            }
        }
    }

    private static TesseraException failure(Path folder, Exception cause) {
        return new TesseraException(
                ErrorCode.UNAVAILABLE, "Cannot keep a lookup table in " + folder + ": " + cause.getMessage(), cause);
    }
}
