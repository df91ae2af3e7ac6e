package dev.tessera.query.scan;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.segment.Cells;
import dev.tessera.query.exec.Batches;
import dev.tessera.query.exec.Budget;
import dev.tessera.query.exec.Morsels;
import dev.tessera.query.exec.Searches;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the blocks of a scan, each as one morsel. Safe for many threads. */
final class BlockReader implements Morsels.Reader {
    private final List<PartScan> parts;
    private final List<SharedDictionaries.@Nullable Translation> translations;
    private final Budget budget;
    /** For each part, how many blocks there are up to its end. */
    private final int[] ends;

    /** There is a place among the translations for each dimension. */
    BlockReader(List<PartScan> parts, List<SharedDictionaries.@Nullable Translation> translations, Budget budget) {
        this.parts = parts;
        this.translations = translations;
        this.budget = budget;
        this.ends = new int[parts.size()];
        for (int part = 0, total = 0; part < ends.length; part++) {
            total += parts.get(part).blocks().length;
            ends[part] = total;
        }
    }

    Morsels morsels(long work) {
        return new Morsels(ends.length == 0 ? 0 : ends[ends.length - 1], work, this);
    }

    @Override
    public Batches read(int morsel, int worker) {
        int index = Searches.first(0, ends.length, part -> ends[part] > morsel);
        PartScan part = parts.get(index);
        Cells cells = part.read(part.blocks()[morsel - ends[index] + part.blocks().length], budget);
        return Batches.of(cells == null ? null : batch(index, cells));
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
