package dev.tessera.core.source;

import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;

/** Looks values up in the global dictionaries, so that rows from a source can be counted together with stored sets. */
public interface GlobalIds {
    /** Each value's id; NULL for NULL and for a value that the dictionary lacks. It gives out no new id. */
    LongVector find(String dictionary, Vector values);
}
