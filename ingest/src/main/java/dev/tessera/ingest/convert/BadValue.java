package dev.tessera.ingest.convert;

import dev.tessera.ingest.row.RejectReason;
import dev.tessera.ingest.row.SourceColumn;

/** A value does not fit its column. Bad records may come by the million, so this has no stack trace. */
public final class BadValue extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_SHOWN = 100;

    private final String hint;

    /** The hint says how the value could be made to fit, and may be empty. */
    public BadValue(String hint) {
        super(hint, null, false, false);
        this.hint = hint;
    }

    public BadValue() {
        this("");
    }

    /** The reason that the record is rejected for. */
    public RejectReason reason(SourceColumn column, String value) {
        String shown = value.length() > MAX_SHOWN ? value.substring(0, MAX_SHOWN) + "..." : value;
        return new RejectReason(
                "column " + column.name() + ": '" + shown + "' is not a valid " + column.type()
                        + (hint.isEmpty() ? "" : " (" + hint + ")"),
                column);
    }
}
