package dev.tessera.sql.dialect;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Settles names that are both a column and an alias, as in {@code SUM(price) AS price ... ORDER BY SUM(price)}. Calcite
 * takes the alias. PostgreSQL and Hive take the column, so it is qualified here with its table; only a whole ORDER BY
 * item, and an aggregate's alias outside any aggregate, mean the alias.
 */
final class ColumnsBeforeAliases extends SqlShuttle {
    private final SqlValidator validator;
    private final SqlSelect select;
    private final Map<String, SqlNode> aliased = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private boolean aggregatesAllowed;

    ColumnsBeforeAliases(SqlValidator validator, SqlSelect select) {
        this.validator = validator;
        this.select = select;
        for (SqlNode item : select.getSelectList()) {
            if (item.getKind() == SqlKind.AS) {
                aliased.put(((SqlCall) item).<SqlIdentifier>operand(1).getSimple(), SqlUtil.stripAs(item));
            }
        }
    }

    void apply() {
        if (aliased.isEmpty()) {
            return;
        }
        if (select.getGroup() != null) {
            qualify(select.getGroup(), item -> true);
        }
        aggregatesAllowed = true;
        if (select.getHaving() != null) {
            select.setHaving(select.getHaving().accept(this));
        }
        if (select.getQualify() != null) {
            select.setQualify(select.getQualify().accept(this));
        }
        if (select.getOrderList() != null) {
            qualify(select.getOrderList(), item -> !(SqlNodes.sortKey(item) instanceof SqlIdentifier));
        }
    }

    private void qualify(SqlNodeList items, Predicate<SqlNode> wanted) {
        for (int i = 0; i < items.size(); i++) {
            if (wanted.test(items.get(i))) {
                items.set(i, items.get(i).accept(this));
            }
        }
    }

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
        if (call.isA(SqlKind.QUERY) || call.getKind() == SqlKind.SCALAR_QUERY) {
            return call;
        }
        boolean outside = aggregatesAllowed;
        aggregatesAllowed &= !call.getOperator().isAggregator();
        SqlNode visited = super.visit(call);
        aggregatesAllowed = outside;
        return visited;
    }

    @Override
    @SuppressWarnings("deprecation") // Its replacement cannot be called from outside Calcite.
    public SqlNode visit(SqlIdentifier name) {
        SqlNode meaning = name.isSimple() ? aliased.get(name.getSimple()) : null;
        if (meaning == null || (aggregatesAllowed && hasAggregate(meaning))) {
            return name;
        }
        SqlValidatorScope from = validator.getWhereScope(select);
        Set<String> tables = from.findQualifyingTableNames(
                        name.getSimple(), name, validator.getCatalogReader().nameMatcher())
                .keySet();
        return tables.size() == 1 ? name.add(0, tables.iterator().next(), name.getParserPosition()) : name;
    }

    static boolean hasAggregate(@Nullable SqlNode node) {
        return node instanceof SqlCall call
                && (call.getOperator().isAggregator()
                        || call.getOperandList().stream().anyMatch(ColumnsBeforeAliases::hasAggregate));
    }
}
