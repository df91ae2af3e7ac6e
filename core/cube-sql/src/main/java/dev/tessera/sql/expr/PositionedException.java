package dev.tessera.sql.expr;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.SpecificCode;
import dev.tessera.core.TesseraException;
import org.jspecify.annotations.Nullable;

/** A mistake at a place in SQL text: "Column 'tss' not found (line 1, column 8). Did you mean ts?" */
public final class PositionedException extends TesseraException {
    private static final long serialVersionUID = 1L;

    private final String withoutPosition;

    /**
     * @param line from 1; 0 if the place is unknown
     * @param advice what follows the position, with its own punctuation
     */
    public PositionedException(
            @Nullable SpecificCode code, String problem, int line, int column, String advice, Throwable cause) {
        super(
                ErrorCode.INVALID_SQL,
                code,
                problem + (line > 0 ? " (line " + line + ", column " + column + ")" : "") + advice,
                cause);
        this.withoutPosition = problem + advice;
    }

    /** The message for SQL that is part of a file, where the position would be taken for one in the file. */
    public String withoutPosition() {
        return withoutPosition;
    }
}
