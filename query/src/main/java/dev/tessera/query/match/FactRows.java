package dev.tessera.query.match;

import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.PlanNode;
import java.util.List;

/** Stands for the cells or rows of a fact table, which each execution chooses where to read. */
record FactRows(List<Column> columns) implements PlanNode.Placeholder {}
