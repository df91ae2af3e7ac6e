package dev.tessera.sql.dialect;

import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.grammar.Grammar;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** Rewrites PostgreSQL's {@code SELECT DISTINCT ON (keys)} as a QUALIFY that keeps the first row for each value of the keys. */
final class DistinctOn {
    private DistinctOn() {}

    /** Changes the statement in place. */
    static void rewrite(SqlNode statement) {
        for (SqlCall call : SqlNodes.find(SqlCall.class, statement)) {
            SqlNode query = call instanceof SqlOrderBy ordered ? ordered.query : call;
            if ((query instanceof SqlWith with ? with.body : query) instanceof SqlSelect select
                    && SqlUtil.isCallTo(select.getSelectList().get(0), Grammar.DISTINCT_ON)) {
                rewrite(select, call instanceof SqlOrderBy ordered ? ordered.orderList : List.of());
            }
        }
    }

    private static void rewrite(SqlSelect select, List<SqlNode> order) {
        if (select.getQualify() != null) {
            throw Exprs.invalid("A SELECT cannot have both DISTINCT ON and QUALIFY; put one in a subquery");
        }
        SqlNodeList items = select.getSelectList();
        SqlNode keys = items.remove(0);
        SqlParserPos place = keys.getParserPosition();
        SqlWindow window = SqlWindow.create(
                null,
                null,
                resolved(SqlNodes.children(keys), items),
                resolved(order, items),
                SqlLiteral.createBoolean(false, place),
                null,
                null,
                null,
                place);
        SqlNode number =
                SqlStdOperatorTable.OVER.createCall(place, SqlStdOperatorTable.ROW_NUMBER.createCall(place), window);
        select.setQualify(SqlStdOperatorTable.EQUALS.createCall(place, number, SqlNodes.number(1)));
    }

    private static SqlNodeList resolved(List<SqlNode> keys, List<SqlNode> items) {
        return new SqlNodeList(
                keys.stream()
                        .map(key -> SqlNodes.withSortKey(key, meaning(SqlNodes.sortKey(key), items)))
                        .toList(),
                SqlParserPos.ZERO);
    }

    /** As in ORDER BY, a number or the name of an item means that item. */
    private static SqlNode meaning(SqlNode key, List<SqlNode> items) {
        if (key instanceof SqlNumericLiteral number && number.isInteger()) {
            long position = number.longValue(false);
            if (position < 1
                    || position > items.size()
                    || items.stream().limit(position).anyMatch(SqlNodes::isStar)) {
                throw Exprs.invalid("With DISTINCT ON, position " + position + " must be that of an item before any *");
            }
            return SqlUtil.stripAs(items.get((int) position - 1));
        }
        if (!(key instanceof SqlIdentifier name) || !name.isSimple()) {
            return key;
        }
        if (name.getSimple().equals(Grammar.ALL_ITEMS)) {
            throw Exprs.invalid("With DISTINCT ON, list the keys of ORDER BY");
        }
        return items.stream()
                .filter(item -> name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item)))
                .findFirst()
                .map(SqlUtil::stripAs)
                .orElse(key);
    }
}
