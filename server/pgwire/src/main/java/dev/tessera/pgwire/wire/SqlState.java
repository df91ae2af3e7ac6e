package dev.tessera.pgwire.wire;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.SpecificCode;
import dev.tessera.core.TesseraException;

/** The SQLSTATE codes that clients are told, under PostgreSQL's names for them. */
public enum SqlState {
    WARNING("01000"),
    PROTOCOL_VIOLATION("08P01"),
    FEATURE_NOT_SUPPORTED("0A000"),
    CARDINALITY_VIOLATION("21000"),
    DATA_EXCEPTION("22000"),
    NUMERIC_VALUE_OUT_OF_RANGE("22003"),
    DIVISION_BY_ZERO("22012"),
    CHARACTER_NOT_IN_REPERTOIRE("22021"),
    INVALID_PARAMETER_VALUE("22023"),
    INVALID_TEXT_REPRESENTATION("22P02"),
    INVALID_BINARY_REPRESENTATION("22P03"),
    READ_ONLY_SQL_TRANSACTION("25006"),
    INVALID_SQL_STATEMENT_NAME("26000"),
    INVALID_AUTHORIZATION_SPECIFICATION("28000"),
    INVALID_PASSWORD("28P01"),
    INVALID_CURSOR_NAME("34000"),
    INVALID_CATALOG_NAME("3D000"),
    SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION("42000"),
    INSUFFICIENT_PRIVILEGE("42501"),
    SYNTAX_ERROR("42601"),
    UNDEFINED_COLUMN("42703"),
    UNDEFINED_OBJECT("42704"),
    UNDEFINED_FUNCTION("42883"),
    UNDEFINED_TABLE("42P01"),
    UNDEFINED_PARAMETER("42P02"),
    DUPLICATE_CURSOR("42P03"),
    DUPLICATE_PREPARED_STATEMENT("42P05"),
    TOO_MANY_CONNECTIONS("53300"),
    PROGRAM_LIMIT_EXCEEDED("54000"),
    OBJECT_NOT_IN_PREREQUISITE_STATE("55000"),
    QUERY_CANCELED("57014"),
    SYSTEM_ERROR("58000"),
    INTERNAL_ERROR("XX000"),
    DATA_CORRUPTED("XX001");

    private final String code;

    SqlState(String code) {
        this.code = code;
    }

    public String code() {
        return code;
    }

    public PostgresException error(String message) {
        return new PostgresException(this, message, null);
    }

    static SqlState of(TesseraException failure) {
        SpecificCode specific = failure.specificCode();
        return specific == null ? of(failure.code()) : of(specific);
    }

    private static SqlState of(ErrorCode code) {
        return switch (code) {
            case INVALID_SQL -> SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION;
            case EVALUATION, INVALID_DATA -> DATA_EXCEPTION;
            case INVALID_REQUEST, INVALID_CUBE -> INVALID_PARAMETER_VALUE;
            case REFUSED -> FEATURE_NOT_SUPPORTED;
            case OVERFLOW -> NUMERIC_VALUE_OUT_OF_RANGE;
            case LIMIT_EXCEEDED -> PROGRAM_LIMIT_EXCEEDED;
            case CANCELLED -> QUERY_CANCELED;
            case NOT_FOUND -> UNDEFINED_OBJECT;
            case CONFLICT -> OBJECT_NOT_IN_PREREQUISITE_STATE;
            case UNAUTHORIZED -> INVALID_AUTHORIZATION_SPECIFICATION;
            case FORBIDDEN -> INSUFFICIENT_PRIVILEGE;
            case UNAVAILABLE -> SYSTEM_ERROR;
            case CORRUPT -> DATA_CORRUPTED;
            case INTERNAL -> INTERNAL_ERROR;
        };
    }

    private static SqlState of(SpecificCode code) {
        return switch (code) {
            case SYNTAX_ERROR -> SYNTAX_ERROR;
            case UNKNOWN_TABLE -> UNDEFINED_TABLE;
            case UNKNOWN_COLUMN, AMBIGUOUS_COLUMN -> UNDEFINED_COLUMN;
            case UNKNOWN_FUNCTION -> UNDEFINED_FUNCTION;
            case DIVISION_BY_ZERO -> DIVISION_BY_ZERO;
            case UNREADABLE_TEXT -> INVALID_TEXT_REPRESENTATION;
        };
    }
}
