package dev.tessera.sql.dialect;

import dev.tessera.sql.grammar.Grammar;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.SqlValidator;

/** Expands {@code GROUP BY ALL} and {@code ORDER BY ALL} from the select list, once the columns of FROM are known. */
final class AllItems {
    private AllItems() {}

    /** Changes the SELECT in place. */
    static void expand(SqlValidator validator, SqlSelect select) {
        SqlNodeList group = select.getGroup();
        if (group != null && isAll(group)) {
            group.clear();
            items(validator, select).stream().filter(AllItems::isKey).forEach(group::add);
        }
        SqlNodeList order = select.getOrderList();
        if (order != null && isAll(order)) {
            SqlNode all = order.remove(0);
            IntStream.rangeClosed(1, items(validator, select).size())
                    .forEach(position -> order.add(SqlNodes.withSortKey(all, SqlNodes.number(position))));
        }
    }

    private static boolean isAll(SqlNodeList list) {
        return list.size() == 1
                && SqlNodes.sortKey(list.get(0)) instanceof SqlIdentifier name
                && name.names.equals(List.of(Grammar.ALL_ITEMS));
    }

    private static List<SqlNode> items(SqlValidator validator, SqlSelect select) {
        return select.getSelectList().stream()
                .flatMap(item -> SqlNodes.isStar(item)
                        ? validator.expandStar(SqlNodeList.of(item), select, false).stream()
                        : Stream.of(item))
                .<SqlNode>map(SqlUtil::stripAs)
                .toList();
    }

    private static boolean isKey(SqlNode item) {
        return !ColumnsBeforeAliases.hasAggregate(item) && readsColumn(item);
    }

    private static boolean readsColumn(SqlNode node) {
        return node instanceof SqlIdentifier
                || (!node.isA(SqlKind.QUERY) && SqlNodes.children(node).stream().anyMatch(AllItems::readsColumn));
    }
}
