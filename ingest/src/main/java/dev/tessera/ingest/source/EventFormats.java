package dev.tessera.ingest.source;

import dev.tessera.core.model.Table;
import dev.tessera.ingest.format.EventFormat;
import dev.tessera.ingest.json.JsonEvents;

/** The one place that chooses a stream's {@link EventFormat}. */
public final class EventFormats {
    private EventFormats() {}

    /** JSON is the only format, so a stream does not name one. */
    public static EventFormat of(Table.StreamSource stream) {
        return new JsonEvents();
    }
}
