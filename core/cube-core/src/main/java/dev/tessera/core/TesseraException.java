package dev.tessera.core;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure that a user can act on. Its message is shown as it is, without a stack trace. */
public class TesseraException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    public TesseraException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public TesseraException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
