package dev.tessera.ingest.parquet;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;

/** A file has INT96 times, and neither it nor the cube says in which zone they were written. */
public final class UnknownZone extends TesseraException {
    private static final long serialVersionUID = 1L;

    UnknownZone(String file, String column) {
        super(
                ErrorCode.INVALID_CUBE,
                file + ": column " + column + " holds INT96 times, which Hive and Spark shift to UTC from a zone that"
                        + " this file does not record. Name that zone, even if it is UTC: add `zone` to the cube's"
                        + " `time` or to the table's `batch`, as in `zone: Asia/Shanghai`.");
    }
}
