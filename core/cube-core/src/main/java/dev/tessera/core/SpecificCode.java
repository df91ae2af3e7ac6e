package dev.tessera.core;

/** Failures that share an {@link ErrorCode}, and that a client has to tell apart, as drivers do by SQLSTATE. */
public enum SpecificCode {
    SYNTAX_ERROR(ErrorCode.INVALID_SQL),
    UNKNOWN_TABLE(ErrorCode.INVALID_SQL),
    UNKNOWN_COLUMN(ErrorCode.INVALID_SQL),
    AMBIGUOUS_COLUMN(ErrorCode.INVALID_SQL),
    UNKNOWN_FUNCTION(ErrorCode.INVALID_SQL),
    DIVISION_BY_ZERO(ErrorCode.EVALUATION),
    /** Text is no value of the wanted type, as in {@code CAST('x' AS INT)}. */
    UNREADABLE_TEXT(ErrorCode.EVALUATION);

    private final ErrorCode general;

    SpecificCode(ErrorCode general) {
        this.general = general;
    }

    public ErrorCode general() {
        return general;
    }
}
