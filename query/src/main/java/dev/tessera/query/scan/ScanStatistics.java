package dev.tessera.query.scan;

import com.google.common.math.LongMath;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.segment.PartSchema;
import dev.tessera.core.source.TableStatistics;
import dev.tessera.core.source.TableStatistics.ColumnStatistics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Estimates what a scan of some parts gives, in stored rows. It reads no dictionary of text. */
final class ScanStatistics {
    private static final int SAMPLED_BLOCKS = 8;

    private ScanStatistics() {}

    /** The rows are those of all parts, also of those that the filters rule out. */
    static TableStatistics of(List<PartScan> parts, long rows, int dimensions, int measures) {
        List<ColumnStatistics> columns = new ArrayList<>();
        for (int column = 0; column < dimensions; column++) {
            columns.add(parts.isEmpty() ? new ColumnStatistics(0, Long.BYTES) : column(parts, column));
        }
        columns.addAll(Collections.nCopies(measures, new ColumnStatistics(rows, Long.BYTES)));
        return new TableStatistics(rows, matchingRows(parts), columns);
    }

    private static long matchingRows(List<PartScan> parts) {
        int blocks = parts.stream().mapToInt(part -> part.blocks().length).sum();
        int stride = Math.max(1, blocks / SAMPLED_BLOCKS);
        long rows = 0;
        double guess = 0;
        long sampled = 0;
        long matched = 0;
        int next = stride / 2;
        for (PartScan part : parts) {
            rows += part.rows();
            guess += part.scan().cuboid().rows() * part.scan().selectivity();
            for (; next < part.blocks().length; next += stride) {
                sampled += part.scan().rows(part.blocks()[next]);
                matched += part.scan().count(part.blocks()[next]);
            }
            next -= part.blocks().length;
        }
        return matched > 0 ? Math.round((double) rows * matched / sampled) : Math.min((long) Math.ceil(guess), rows);
    }

    private static ColumnStatistics column(List<PartScan> parts, int column) {
        long sum = 0;
        long most = 0;
        long rows = 0;
        long bytes = 0;
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (PartScan scan : parts) {
            int index = scan.dimensions()[column];
            PartSchema.StoredDimension dimension =
                    scan.part().schema().dimensions().get(index);
            sum += dimension.cardinality();
            most = Math.max(most, dimension.cardinality());
            rows += scan.part().cuboids().get(0).rows();
            bytes += dimension.type().storedAsBytes()
                    ? scan.part().dictionaryBytes(index)
                    : (long) Long.BYTES * dimension.cardinality();
            if (parts.size() > 1
                    && (dimension.type().integral() || dimension.type().equals(DataType.DATE))) {
                LongVector values = (LongVector) scan.part().dictionary(index);
                int first = values.isNull(0) ? 1 : 0;
                if (first < values.size()) {
                    least = Math.min(least, values.values()[first]);
                    greatest = Math.max(greatest, values.values()[values.size() - 1]);
                }
            }
        }
        // Parts share few values of a column that is nearly unique, and most values of any other.
        long distinct = least <= greatest
                ? LongMath.saturatedAdd(LongMath.saturatedSubtract(greatest, least), 1)
                : 2 * sum > rows ? sum : most;
        return new ColumnStatistics(Math.max(most, Math.min(sum, distinct)), (int) (bytes / Math.max(1, sum)));
    }
}
