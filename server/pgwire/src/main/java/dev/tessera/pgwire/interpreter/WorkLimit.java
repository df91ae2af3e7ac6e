package dev.tessera.pgwire.interpreter;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one catalog query may still do, counted in values made and rows visited. It bounds both time and memory. */
public final class WorkLimit {
    private static final int CHARACTERS_PER_STEP = 8;

    private long left;
    private volatile boolean cancelled;

    public WorkLimit(long steps) {
        this.left = steps;
    }

    /** May be called from another thread. */
    public void cancel() {
        cancelled = true;
    }

    void spend(long steps) {
        left -= steps;
        if (cancelled) {
            throw new TesseraException(ErrorCode.CANCELLED, "The query was cancelled");
        }
        if (left < 0) {
            throw new TesseraException(ErrorCode.LIMIT_EXCEEDED, "The query does too much work for one on the catalog");
        }
    }

    public void spendOn(@Nullable Object value) {
        if (value instanceof List<?> elements) {
            elements.forEach(this::spendOn);
        }
        spend(value instanceof String text ? 1 + text.length() / CHARACTERS_PER_STEP : 1);
    }
}
