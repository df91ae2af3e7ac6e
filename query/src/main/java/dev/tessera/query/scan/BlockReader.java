package dev.tessera.query.scan;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.segment.Cells;
import dev.tessera.query.exec.Budget;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.Searches;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Reads the blocks of a scan in turn. Threads may share one, each taking the next block that is left. */
final class BlockReader implements Operator {
    private final List<PartScan> parts;
    private final List<SharedDictionaries.@Nullable Translation> translations;
    private final int usefulThreads;
    private final Budget budget;
    /** For each part, how many blocks there are up to its end. */
    private final int[] ends;

    private final AtomicInteger taken = new AtomicInteger();

    /** There is a place among the translations for each dimension. */
    BlockReader(
            List<PartScan> parts,
            List<SharedDictionaries.@Nullable Translation> translations,
            int usefulThreads,
            Budget budget) {
        this.parts = parts;
        this.translations = translations;
        this.usefulThreads = usefulThreads;
        this.budget = budget;
        this.ends = new int[parts.size()];
        for (int part = 0, total = 0; part < ends.length; part++) {
            total += parts.get(part).blocks().length;
            ends[part] = total;
        }
    }

    @Override
    public @Nullable ColumnBatch next() {
        while (true) {
            int number = taken.getAndIncrement();
            int index = Searches.first(0, ends.length, part -> ends[part] > number);
            if (index == ends.length) {
                return null;
            }
            PartScan part = parts.get(index);
            Cells cells = part.read(part.blocks()[number - ends[index] + part.blocks().length], budget);
            if (cells != null) {
                return batch(index, cells);
            }
        }
    }

    @Override
    public List<Operator> split(int most) {
        int blocks = ends.length == 0 ? 0 : ends[ends.length - 1];
        return Collections.nCopies(Math.max(1, Math.min(most, Math.min(usefulThreads, blocks))), this);
    }

    private ColumnBatch batch(int index, Cells cells) {
        PartScan part = parts.get(index);
        List<Vector> columns =
                new ArrayList<>(translations.size() + cells.states().size());
        for (SharedDictionaries.Translation translation : translations) {
            int[] ids = cells.ids()[columns.size()];
            columns.add(
                    translation == null
                            ? new DictionaryVector(
                                    part.part().dictionary(part.dimensions()[columns.size()]), ids, cells.rows())
                            : new DictionaryVector(
                                    translation.dictionary(),
                                    Rows.select(translation.ids()[index], ids, cells.rows()),
                                    cells.rows()));
        }
        columns.addAll(cells.states());
        return new ColumnBatch(columns, cells.rows());
    }
}
