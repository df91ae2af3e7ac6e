package dev.tessera.ingest.draft;

import dev.tessera.core.column.DataType;
import dev.tessera.ingest.format.UniqueNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a draft, where those that users already query as text or numbers keep that type although they hold times.
 * Were the partition {@code dt=20240301} a date, {@code dt LIKE '202403%'} would match nothing. Where the cube needs the
 * time, a second column reads the same field.
 */
record KeptTypes(List<DraftColumn> columns, @Nullable TimeChoice time) {
    static KeptTypes of(List<DraftColumn> typed, Optional<TimeChoice> chosen, Sample sample) {
        UniqueNames names = new UniqueNames(
                typed.stream().map(column -> List.of(column.name())).toList());
        List<DraftColumn> columns = new ArrayList<>();
        TimeChoice time = chosen.orElse(null);
        for (DraftColumn column : typed) {
            if (!keepsItsType(column, sample)) {
                columns.add(column);
                continue;
            }
            columns.add(column.asStored());
            boolean isDate = column.type().equals(DataType.DATE);
            DraftColumn asTime = column.named(names.unique(column.name() + (isDate ? "_date" : "_time")));
            if (time != null && time.column().equals(column)) {
                time = new TimeChoice(asTime, time.grain(), time.period());
                columns.add(asTime);
            } else if (!isDate && !sample.isPartitionKey(column)) {
                columns.add(asTime);
            }
        }
        return new KeptTypes(columns, time);
    }

    private static boolean keepsItsType(DraftColumn column, Sample sample) {
        if (column.times() == null || column.profile().storedType().temporal()) {
            return false;
        }
        boolean hasOwnFormat = column.format() != null;
        return sample.hasDeclaredSchema()
                || (hasOwnFormat
                        && DataType.STRING.equals(column.profile().field.type()))
                || (sample.isPartitionKey(column)
                        && (hasOwnFormat || !column.type().equals(DataType.DATE)));
    }
}
