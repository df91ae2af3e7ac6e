package dev.tessera.core;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure that a user can act on. Its message is shown as it is, without a stack trace. Code decides by the codes, and never by the message. */
public class TesseraException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final @Nullable SpecificCode specificCode;

    public TesseraException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public TesseraException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, null, message, cause);
    }

    public TesseraException(SpecificCode code, String message) {
        this(code.general(), code, message, null);
    }

    protected TesseraException(
            ErrorCode code, @Nullable SpecificCode specificCode, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.specificCode = specificCode;
    }

    public ErrorCode code() {
        return code;
    }

    public @Nullable SpecificCode specificCode() {
        return specificCode;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
