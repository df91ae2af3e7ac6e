package dev.tessera.ingest.format;

import dev.tessera.ingest.row.Projection;
import java.util.List;

/** How the records of a topic hold rows. A stream and the draft of its cube read them alike. */
public interface EventFormat {
    EventDecoder decoder(Projection projection);

    /** The fields that these records have, nested ones included, in order. Records that cannot be read add none. */
    List<SourceField> fields(List<byte[]> records);

    /** The start of a rejected record, as text for people. */
    String excerpt(byte[] record);
}
