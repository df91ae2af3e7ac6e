package dev.tessera.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.service.access.RunningQuery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** As much of a result as a page can show, as {@code {result, more}}. Nothing is sent until it is whole. */
final class ResultPreview {
    private static final int MAX_ROWS = 10_000;
    private static final int MAX_BYTES = 4 << 20;
    private static final int ROWS_BETWEEN_CHECKS = 64;

    private ResultPreview() {}

    static void send(RunningQuery result, Call call) throws IOException {
        result.page(0, MAX_ROWS);
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        try (JsonGenerator out = call.json().mapper().createGenerator(buffer)) {
            out.writeStartObject();
            out.writeFieldName("result");
            ResultJson.start(out, result.columns());
            boolean more = writeRows(result, out, buffer);
            ResultJson.end(out, result);
            out.writeBooleanField("more", more);
            out.writeEndObject();
        }
        call.context().result(buffer.toByteArray());
    }

    /** Returns whether any were left out. */
    private static boolean writeRows(RunningQuery result, JsonGenerator out, ByteArrayOutputStream buffer)
            throws IOException {
        for (ColumnBatch batch = result.next(); batch != null; batch = result.next()) {
            for (int row = 0; row < batch.size(); row += ROWS_BETWEEN_CHECKS) {
                if (buffer.size() > MAX_BYTES) {
                    return true;
                }
                ResultJson.rows(out, batch.slice(row, Math.min(row + ROWS_BETWEEN_CHECKS, batch.size())));
            }
        }
        return result.cutShort();
    }
}
