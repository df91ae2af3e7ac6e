package dev.tessera.store.stream;

import dev.tessera.core.model.TimeRange;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The SQL for the times of which one cube's stream, or its topic, lacks events. */
public final class StreamGaps {
    private final Handle handle;
    private final String cubeId;

    /** Why events of some times are not to be had. */
    public enum Kind {
        /** The stream passed over them. Blocks say where they are. */
        SKIPPED,
        /** They left the topic before the stream had read them. */
        LOST,
        /** They left the topic before the stream began. */
        EXPIRED,
        /** The stream has counted them, but no block says where they are. */
        UNREADABLE
    }

    StreamGaps(Handle handle, String cubeId) {
        this.handle = handle;
        this.cubeId = cubeId;
    }

    /** Coalesced. */
    public List<TimeRange> of(Kind kind) {
        return handle.select(
                        "SELECT from_time, to_time FROM stream_gap WHERE cube_id = ? AND kind = ? ORDER BY from_time",
                        cubeId,
                        kind.name())
                .map((row, context) -> new TimeRange(row.getLong(1), row.getLong(2)))
                .list();
    }

    /** All but {@link Kind#UNREADABLE} are part of the stream's condition, and change through {@link StreamConditions}. */
    public void add(Kind kind, List<TimeRange> times) {
        if (!times.isEmpty()) {
            List<TimeRange> all = TimeRange.union(of(kind), times);
            clear(kind);
            all.forEach(range -> handle.execute(
                    "INSERT INTO stream_gap VALUES (?, ?, ?, ?)", cubeId, kind.name(), range.from(), range.to()));
        }
    }

    public void clear(Kind kind) {
        handle.execute("DELETE FROM stream_gap WHERE cube_id = ? AND kind = ?", cubeId, kind.name());
    }
}
