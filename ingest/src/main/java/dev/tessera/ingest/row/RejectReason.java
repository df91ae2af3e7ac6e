package dev.tessera.ingest.row;

import org.jspecify.annotations.Nullable;

/**
 * Why a row is rejected.
 *
 * @param column the one whose value does not fit; null if the fault is with the whole record
 */
public record RejectReason(String text, @Nullable SourceColumn column) {
    public RejectReason(String text) {
        this(text, null);
    }
}
