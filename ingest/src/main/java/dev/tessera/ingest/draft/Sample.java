package dev.tessera.ingest.draft;

import dev.tessera.core.model.Table;
import org.jspecify.annotations.Nullable;

/**
 * What was read of a source. Exactly one of {@code stream} and {@code batch} is set.
 *
 * @param whole whether every row that the cube will get was seen, which is never so for a topic
 * @param semicolons whether it is CSV as spreadsheets save it where the comma is the decimal mark
 */
record Sample(
        Table.@Nullable StreamSource stream,
        Table.@Nullable BatchSource batch,
        Survey survey,
        boolean whole,
        boolean semicolons) {
    boolean isHive() {
        return batch != null && batch.hive() != null;
    }
}
