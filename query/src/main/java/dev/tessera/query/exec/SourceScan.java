package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.source.SourceRequest;
import dev.tessera.core.source.SourceSplit;
import dev.tessera.core.source.SplitListing;
import dev.tessera.core.timeline.Origin;
import dev.tessera.query.api.SourceReport;
import dev.tessera.query.plan.Columns;
import dev.tessera.sql.expr.ExprSql;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads rows of a table from its files or its topic.
 *
 * @param columns one for each of the request's
 * @param restricted whether the source has more than the user may see, so that no size, path or value of it may be shown
 */
public record SourceScan(SourceRequest request, SplitListing listing, List<Column> columns, boolean restricted)
        implements PlanNode {
    /** How much it reads at most. */
    public long bytes() {
        return listing.splits().stream().mapToLong(SourceSplit::bytes).sum();
    }

    @Override
    public Operator open(Execution execution) {
        execution.report(new SourceReport(request, listing.signature()));
        execution.report(listing.asOf(), List.of());
        return new SourceOperator(this, execution);
    }

    @Override
    public List<String> explain(Execution execution) {
        List<String> lines = new ArrayList<>();
        lines.add("Scan the " + (request.origin() == Origin.BATCH ? "files" : "topic") + " of table "
                + request.table().name()
                + " for " + (columns.isEmpty() ? "its rows" : Columns.render(request.columns()))
                + (restricted ? "" : ", splits: " + listing.splits().size() + ", bytes: " + bytes()));
        SourceRequest.Periods periods = request.periods();
        if (periods != null && !periods.ranges().contains(TimeRange.ALL)) {
            lines.add("  Times " + TimeRange.describe(periods.ranges()));
        }
        if (!request.filter().equals(Exprs.TRUE)) {
            lines.add("  Filter " + ExprSql.render(request.filter()));
        }
        return lines;
    }

    /** A failure of a source as the user may hear of it. */
    public static TesseraException shown(TesseraException failure, SourceRequest request, boolean restricted) {
        boolean ofTheQuery = failure.code() == ErrorCode.CANCELLED || failure.code() == ErrorCode.LIMIT_EXCEEDED;
        return !restricted || ofTheQuery
                ? failure
                : new TesseraException(
                        failure.code(),
                        "The source of table " + request.table().name()
                                + " cannot be reached, or has a row that cannot be read."
                                + " An admin who runs this query is told the cause.",
                        failure);
    }
}
