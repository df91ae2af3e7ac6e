package dev.tessera.store.stream;

import dev.tessera.core.timeline.StreamCondition;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Mirror;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The condition of every stream, in every server's memory, so that a query can ask at no cost. Safe for many threads. */
public final class StreamConditions {
    private final Mirror<Map<String, StreamCondition>> conditions;

    public StreamConditions(Database database) {
        this.conditions = database.mirror(handle -> handle.select("SELECT cube_id, state, error FROM stream")
                .map((row, context) -> Map.entry(
                        row.getString(1), StreamCondition.of(StreamState.valueOf(row.getString(2)), row.getString(3))))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** For a cube that has a stream. */
    public StreamCondition of(String cubeId) {
        StreamCondition condition = conditions.get().get(cubeId);
        return condition == null ? SavedStream.UNSTARTED.condition() : condition;
    }

    /** Runs a transaction that may change a stream's state or error. */
    public void write(String cubeId, Consumer<StreamTables> change) {
        conditions.write(handle -> change.accept(new StreamTables(handle, cubeId)));
    }
}
