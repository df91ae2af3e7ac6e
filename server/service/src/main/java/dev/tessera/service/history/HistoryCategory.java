package dev.tessera.service.history;

/** Each project keeps its latest queries in each category, so that a flood of one kind does not push out the others. */
enum HistoryCategory {
    SLOW,
    UNANSWERED,
    ORDINARY;

    static final int CAPACITY = 1000;

    static HistoryCategory of(QueryStatus status, boolean slow) {
        if (slow) {
            return SLOW;
        }
        return status == QueryStatus.SUCCEEDED ? ORDINARY : UNANSWERED;
    }
}
