package dev.tessera.ingest.row;

/** Hears of the rows of a batch that are rejected, each once, in no particular order. */
@FunctionalInterface
public interface RowRejects {
    void reject(int row, RejectReason reason);
}
