package dev.tessera.query.exec;

import dev.tessera.core.model.Expr.Column;
import java.util.ArrayList;
import java.util.List;

/** A step of a physical plan. Immutable, so any number of executions may run it at once. */
public interface PlanNode {
    List<Column> columns();

    /** Refuses here, if at all; the work is left to the source. */
    Operator open(Execution execution);

    /** The lines of EXPLAIN for this step and its inputs. */
    List<String> explain(Execution execution);

    static List<String> tree(Execution execution, String label, List<PlanNode> inputs) {
        List<String> lines = new ArrayList<>(List.of(label));
        inputs.forEach(input -> input.explain(execution).forEach(line -> lines.add("  " + line)));
        return lines;
    }
}
