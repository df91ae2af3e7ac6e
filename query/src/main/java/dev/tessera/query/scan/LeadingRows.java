package dev.tessera.query.scan;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.segment.Cells;
import dev.tessera.query.exec.Batches;
import dev.tessera.query.exec.Budget;
import dev.tessera.query.plan.ScanSpec;
import dev.tessera.query.plan.SortKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads enough of a part to hold its first rows in some order. Where that order starts as the stored one does, forwards or
 * backwards, it stops early. The blocks come out as they are, to be sorted by the caller. The only measure, if any, is COUNT(*).
 */
final class LeadingRows implements Batches {
    private final PartScan part;
    private final Budget budget;
    /** The columns of the leading keys that the stored order follows. */
    private final List<Integer> followed = new ArrayList<>();

    private boolean backwards;
    private boolean allKeysFollowed = true;
    private long stillWanted;
    private int blocksLeft;
    /** The followed ids of a row at or past the last one wanted. Rows that tie with it may sort before it. */
    private @Nullable List<Integer> boundary;

    LeadingRows(PartScan part, ScanSpec spec, List<SortKey> keys, long wanted, Budget budget) {
        this.part = part;
        this.budget = budget;
        this.stillWanted = wanted;
        this.blocksLeft = part.blocks().length;
        int[] stored = Arrays.stream(part.scan().cuboid().dimensions().indexes())
                .filter(dimension -> !part.fixes(dimension))
                .toArray();
        for (int key = 0; allKeysFollowed && key < keys.size(); key++) {
            int column = spec.columns().indexOf(keys.get(key).value());
            allKeysFollowed =
                    column >= 0 && (part.fixes(part.dimensions()[column]) || follow(keys.get(key), column, stored));
        }
    }

    /** Whether the stored order is of any use. */
    boolean stopsEarly() {
        return allKeysFollowed || !followed.isEmpty();
    }

    @Override
    public @Nullable ColumnBatch next() {
        int[] blocks = part.blocks();
        while (blocksLeft > 0) {
            blocksLeft--;
            Cells cells = part.read(blocks[backwards ? blocksLeft : blocks.length - 1 - blocksLeft], budget);
            if (cells != null) {
                if (isLast(cells)) {
                    blocksLeft = 0;
                }
                return part.part().batch(part.dimensions(), cells);
            }
        }
        return null;
    }

    private boolean follow(SortKey key, int column, int[] stored) {
        int dimension = part.dimensions()[column];
        // NULL is stored first.
        boolean follows = followed.size() < stored.length
                && stored[followed.size()] == dimension
                && (followed.isEmpty() || key.descending() == backwards)
                && (key.nullsFirst() != key.descending()
                        || !part.part().dictionary(dimension).isNull(0));
        if (follows) {
            followed.add(column);
            backwards = key.descending();
        }
        return follows;
    }

    private boolean isLast(Cells cells) {
        stillWanted -= cells.states().isEmpty()
                ? cells.rows()
                : Arrays.stream(((LongVector) cells.states().get(0)).values(), 0, cells.rows())
                        .sum();

        if (stillWanted > 0) {
            return false;
        }
        int furthest = backwards ? 0 : cells.rows() - 1;
        List<Integer> reached =
                followed.stream().map(column -> cells.ids()[column][furthest]).toList();
        boundary = boundary == null ? reached : boundary;
        return allKeysFollowed || !reached.equals(boundary);
    }
}
