package dev.tessera.ingest.draft;

import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Table;
import dev.tessera.ingest.row.SourceColumn;
import dev.tessera.sql.cubefile.CubeFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as the draft declares it.
 *
 * @param times where its times lie, if it has times
 * @param identifies whether it tells one thing from another, by its name or by its values
 * @param note why it has this type, if that is not plain; or empty
 * @param doubtful whether the note asks for a decision
 */
record DraftColumn(
        String name,
        Profile profile,
        DataType type,
        @Nullable String format,
        List<String> nulls,
        @Nullable TimeSpread times,
        boolean identifies,
        String note,
        boolean doubtful) {
    /** As an expression names it. */
    String sql() {
        return CubeFile.quotedIfNeeded(name);
    }

    DraftColumn doubted(String why) {
        return new DraftColumn(name, profile, type, format, nulls, times, identifies, why, true);
    }

    DraftColumn named(String other) {
        return new DraftColumn(other, profile, type, format, nulls, times, identifies, note, doubtful);
    }

    /** A column of times as the text or the number that the source has. */
    DraftColumn asStored() {
        return new DraftColumn(
                name, profile, profile.storedType(), null, List.of(), times, false, "kept as the source has it", false);
    }

    SourceColumn asSourceColumn(int position) {
        return new SourceColumn(name, type, new Table.Mapping(profile.field.path(), format, position, nulls, true));
    }
}
