package dev.tessera.store.stream;

/** Counts of records. Late ones are among the accepted. */
public record StreamTotals(long accepted, long filtered, long rejected, long late) {
    public static final StreamTotals NONE = new StreamTotals(0, 0, 0, 0);
}
