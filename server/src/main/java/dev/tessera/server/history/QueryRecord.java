package dev.tessera.server.history;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Layout;
import dev.tessera.query.ScanReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query as it is shown and stored, so a change needs a migration. The values of its parameters are not kept.
 *
 * @param millis the time spent working, which is that of all stages but {@code send}
 * @param rowsScanned null, as is {@code bytesScanned}, for a reader who may not know
 */
public record QueryRecord(
        String id,
        String node,
        String user,
        String userId,
        String project,
        Protocol protocol,
        String sql,
        Instant started,
        QueryStatus status,
        @Nullable String error,
        boolean slow,
        double millis,
        Map<String, Double> stagesMs,
        long rowsReturned,
        @Nullable Long rowsScanned,
        @Nullable Long bytesScanned,
        List<String> cubes,
        List<Scan> scans) {
    private static final List<String> DETAIL = List.of("(detail)");

    /** The dimensions that one scan wanted, beside the cuboids that it got. */
    public record Scan(String cube, List<String> wanted, List<Read> cuboids) {
        static Scan of(ScanReport report) {
            CubeModel model = report.model();
            boolean detail = report.role() == Layout.Role.DETAIL;
            Layout layout = detail ? requireNonNull(model.detail()) : model.aggregates();
            return new Scan(
                    model.name(),
                    layout.names(report.wanted()),
                    report.reads().stream()
                            .map(read -> new Read(detail ? DETAIL : layout.names(read.dimensions()), read.rows()))
                            .toList());
        }
    }

    public record Read(List<String> dimensions, long rows) {}

    /** Without what tells of rows that a filter hides. */
    public QueryRecord withoutScans() {
        return new QueryRecord(
                id,
                node,
                user,
                userId,
                project,
                protocol,
                sql,
                started,
                status,
                error,
                slow,
                millis,
                stagesMs,
                rowsReturned,
                null,
                null,
                List.of(),
                List.of());
    }
}
