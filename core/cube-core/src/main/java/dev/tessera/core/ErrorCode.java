package dev.tessera.core;

/** What kind of thing went wrong. The API shows these names in lower case. */
public enum ErrorCode {
    INVALID_REQUEST,
    INVALID_CUBE,
    INVALID_SQL,
    /** A source holds something that cannot be read as the cube declares it. */
    INVALID_DATA,
    /** No stored data gives the exact answer. */
    REFUSED,
    /** Division by zero, a failed cast or the like, met while evaluating an expression. */
    EVALUATION,
    OVERFLOW,
    LIMIT_EXCEEDED,
    CANCELLED,
    NOT_FOUND,
    CONFLICT,
    /** The credentials are missing, wrong or revoked. */
    UNAUTHORIZED,
    /** The user is known, and may not do this. */
    FORBIDDEN,
    /** Something that Tessera depends on does not answer; trying again may help. */
    UNAVAILABLE,
    /** Stored bytes fail their checksum or have an unknown format version. */
    CORRUPT,
    INTERNAL
}
