package dev.tessera.core.aggregate;

/** What holds for an aggregate {@code f}. The planner and the cube builder rely on these, and a test checks each. */
public enum AggregateProperty {
    /** A row that comes twice changes nothing, as for MAX. So {@code f(DISTINCT x)} is {@code f(x)}. */
    IGNORES_REPEATS,
    /** No rows give 0. Without this property they give NULL. */
    ZERO_FOR_NO_ROWS,
    /** The result of all rows is the sum of the results of their parts, as for COUNT. A state is such a number. */
    ADDITIVE,
    /** The result of all rows is {@code f} of the results of their parts, as for MAX. */
    MERGES_OWN_RESULTS,
    /** {@code f(a * x + b)} is {@code a * f(x) + b * COUNT(x)} for constants a and b, and a state is a number. */
    LINEAR,
    /** Only whether a value is NULL matters, so the state of some rows is how many of them have a value. */
    COUNTS_VALUES,
    /** {@link StoredAggregate#lift} may be given one more vector, which says how often each row occurs. */
    WEIGHTED,
    /** A state is a set of ids. Values that are stored as bytes must be given ids before they are lifted. */
    KEEPS_IDS,
    /** A state is a collection of values that turns into a sketch of bounded size. */
    KEEPS_SKETCH,
    /** Calcite has an operator of this name and meaning, and uses it in its own rewrites. Others get one made for them. */
    STANDARD_SQL
}
