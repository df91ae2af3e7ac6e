package dev.tessera.query.exec;

import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.source.TableStatistics;
import dev.tessera.core.timeline.PartRef;
import java.util.List;

/**
 * Reads a cube's snapshot of a lookup table.
 *
 * @param dimensions numbered as in the part
 * @param columns one for each of those, then how often the row occurs
 */
public record LookupScan(String cube, String table, PartRef part, List<Integer> dimensions, List<Column> columns)
        implements PlanNode {
    @Override
    public Operator open(Execution execution) {
        return execution.scanReader().open(this, execution);
    }

    public TableStatistics statistics(Execution execution) {
        return execution.scanReader().statistics(this, execution);
    }

    @Override
    public List<String> explain(Execution execution) {
        return List.of("Scan lookup table " + table + " of cube " + cube);
    }
}
