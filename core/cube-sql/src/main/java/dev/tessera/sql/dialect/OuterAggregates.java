package dev.tessera.sql.dialect;

import dev.tessera.sql.expr.Exprs;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/** Refuses an aggregate, in a subquery, of only the outer query's columns. It belongs to that query, but Calcite would not move it. */
final class OuterAggregates {
    private OuterAggregates() {}

    /** Takes a validated SELECT, whose names are qualified. */
    static void check(SqlSelect select) {
        List<String> ownTables = aliases(select.getFrom()).toList();
        check(select.getSelectList(), ownTables);
        Optional.ofNullable(select.getHaving()).ifPresent(having -> check(having, ownTables));
    }

    private static void check(SqlNode node, List<String> ownTables) {
        if (node instanceof SqlCall call && call.getOperator().isAggregator()) {
            List<SqlIdentifier> columns = SqlNodes.find(SqlIdentifier.class, call).stream()
                    .filter(name -> name.names.size() > 1)
                    .toList();
            if (!columns.isEmpty()
                    && columns.stream().noneMatch(column -> ownTables.contains(column.names.get(0)))
                    && SqlNodes.find(SqlSelect.class, call).isEmpty()) {
                throw Exprs.invalid(call.getOperator().getName() + " in a subquery reads only the outer query's "
                        + columns.get(0) + ". Move it to that query.");
            }
        } else if (!node.isA(SqlKind.QUERY) && node.getKind() != SqlKind.OVER) {
            SqlNodes.children(node).forEach(child -> check(child, ownTables));
        }
    }

    private static Stream<String> aliases(@Nullable SqlNode from) {
        if (from instanceof SqlJoin join) {
            return Stream.concat(aliases(join.getLeft()), aliases(join.getRight()));
        }
        return Stream.ofNullable(from == null ? null : SqlValidatorUtil.alias(from));
    }
}
