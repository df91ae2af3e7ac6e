package dev.tessera.query.plan;

/** A right join is a left join with its sides swapped. */
public enum JoinKind {
    INNER,
    LEFT,
    FULL,
    /** Each left row once, with whether it has a partner. The right side's first column, which nothing else reads, names that. */
    MARK
}
