package dev.tessera.store.chore;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import org.slf4j.Logger;

/** Puts failures into words for users. */
public final class FailureMessages {
    private FailureMessages() {}

    /** What to tell a user. A failure that nobody foresaw also goes to the log, with its stack trace. */
    public static String describe(Throwable failure, Logger log) {
        boolean foreseen = failure instanceof TesseraException known && known.code() != ErrorCode.INTERNAL;
        if (!foreseen) {
            log.error("Unexpected failure", failure);
        }
        if (failure instanceof TesseraException known) {
            return known.getMessage();
        }
        return failure instanceof OutOfMemoryError
                ? "The server ran out of memory; give it more with TESSERA_JAVA_OPTS=-Xmx..."
                : "Internal error: " + failure + " (the server's log has the details)";
    }
}
