package dev.tessera.core.aggregate;

/** The aggregates that can be stored and merged. Stored by name. */
public enum AggregateKind {
    COUNT,
    SUM,
    MIN,
    MAX,
    /** Of a population or a sample, and its root. */
    VARIANCE,
    COUNT_DISTINCT,
    APPROX_COUNT_DISTINCT,
    APPROX_PERCENTILE;

    /** Whether its state is a set or a sketch, and not a single value. */
    public boolean collects() {
        return switch (this) {
            case COUNT, SUM, MIN, MAX, VARIANCE -> false;
            case COUNT_DISTINCT, APPROX_COUNT_DISTINCT, APPROX_PERCENTILE -> true;
        };
    }
}
