package dev.tessera.store.catalog;

import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** Whether any record of a cube's sources has had each field that it reads, within one transaction or read. */
public final class SeenFields {
    private final Handle handle;
    private final String cubeId;

    public enum Source {
        STREAM,
        BATCH
    }

    public SeenFields(Handle handle, String cubeId) {
        this.handle = handle;
        this.cubeId = cubeId;
    }

    /** A field that was seen once stays so. */
    public void add(String table, Source source, Map<String, Boolean> fields) {
        fields.forEach((field, seen) -> handle.execute(
                "INSERT INTO seen_field (cube_id, source, field, seen) VALUES (?, ?, ?, ?)"
                        + " ON CONFLICT (cube_id, source, field) DO UPDATE SET seen = seen_field.seen OR excluded.seen",
                cubeId,
                source.name(),
                key(table, field),
                seen));
    }

    /** Of these fields, those that records were searched for in vain. */
    public List<String> unseen(String table, Source source, List<String> fields) {
        Set<String> keys = handle.select(
                        "SELECT field FROM seen_field WHERE cube_id = ? AND source = ? AND NOT seen",
                        cubeId,
                        source.name())
                .mapTo(String.class)
                .set();
        return fields.stream().filter(field -> keys.contains(key(table, field))).toList();
    }

    /** A name may be too long for PostgreSQL's index, or hold a NUL. */
    private static String key(String table, String field) {
        return Hashing.sha256().hashUnencodedChars(table + " " + field).toString();
    }
}
