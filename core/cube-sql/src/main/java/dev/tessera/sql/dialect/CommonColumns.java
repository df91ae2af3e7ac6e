package dev.tessera.sql.dialect;

import static java.util.Objects.requireNonNull;

import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * Expands the bare names of the columns that a join has in USING, or NATURAL. Calcite knows them in the select list, but
 * takes them to be ambiguous in most other places.
 */
final class CommonColumns extends SqlShuttle {
    private final SqlValidator validator;
    private final SqlSelect select;

    CommonColumns(SqlValidator validator, SqlSelect select) {
        this.validator = validator;
        this.select = select;
    }

    /** Changes the SELECT in place. */
    void apply() {
        if (!hasCommonColumns(select.getFrom())) {
            return;
        }
        SqlNodeList items = select.getSelectList();
        items.replaceAll(item -> item instanceof SqlIdentifier name && name.isSimple() && !name.isStar()
                ? SqlValidatorUtil.addAlias(visit(name), name.getSimple())
                : item.accept(this));
        select.getWindowList().replaceAll(window -> window.accept(this));
        if (select.getGroup() != null) {
            select.getGroup().replaceAll(key -> key.accept(this));
        }
        if (select.getOrderList() != null) {
            select.getOrderList().replaceAll(key -> namesItem(SqlNodes.sortKey(key), items) ? key : key.accept(this));
        }
        Optional.ofNullable(select.getWhere()).ifPresent(where -> select.setWhere(where.accept(this)));
        Optional.ofNullable(select.getHaving()).ifPresent(having -> select.setHaving(having.accept(this)));
        Optional.ofNullable(select.getQualify()).ifPresent(qualify -> select.setQualify(qualify.accept(this)));
    }

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
        if (call.getKind() == SqlKind.AS) {
            call.setOperand(0, call.operand(0).accept(this));
            return call;
        }
        return call.isA(SqlKind.QUERY) || SqlNodes.isStar(call) ? call : super.visit(call);
    }

    @Override
    public SqlNode visit(SqlIdentifier name) {
        List<SqlNode> meanings = name.isSimple() ? meanings(requireNonNull(select.getFrom()), name) : List.of();
        return meanings.size() == 1 ? meanings.get(0) : name;
    }

    private boolean hasCommonColumns(@Nullable SqlNode from) {
        if (!(from instanceof SqlJoin join)) {
            return false;
        }
        if (sharesColumns(join) && Stream.of(join.getLeft(), join.getRight()).anyMatch(CommonColumns::mergesColumns)) {
            // Calcite would compare with the first table's column, which is NULL for some of the rows.
            throw Exprs.invalid("USING cannot follow a FULL or RIGHT JOIN with USING. Write ON, with COALESCE.");
        }
        boolean inLeft = hasCommonColumns(join.getLeft());
        return hasCommonColumns(join.getRight()) || inLeft || sharesColumns(join);
    }

    private static boolean sharesColumns(SqlJoin join) {
        return join.isNatural() || join.getConditionType() == JoinConditionType.USING;
    }

    private static boolean mergesColumns(SqlNode from) {
        return from instanceof SqlJoin join
                && ((sharesColumns(join) && join.getJoinType().generatesNullsOnLeft())
                        || mergesColumns(join.getLeft())
                        || mergesColumns(join.getRight()));
    }

    private static boolean namesItem(SqlNode key, List<SqlNode> items) {
        return key instanceof SqlIdentifier name
                && name.isSimple()
                && items.stream().anyMatch(item -> name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item)));
    }

    /** What a bare name may mean in a part of FROM. It is ambiguous if there are several. */
    private List<SqlNode> meanings(SqlNode from, SqlIdentifier name) {
        if (!(from instanceof SqlJoin join)) {
            boolean has =
                    requireNonNull(validator.getNamespace(from)).getRowType().getField(name.getSimple(), false, false)
                            != null;
            return has
                    ? List.of(name.add(0, requireNonNull(SqlValidatorUtil.alias(from)), name.getParserPosition()))
                    : List.of();
        }
        List<SqlNode> both = Stream.of(join.getLeft(), join.getRight())
                .flatMap(side -> meanings(side, name).stream())
                .toList();
        boolean common = join.isNatural()
                || (join.getCondition() instanceof SqlNodeList using
                        && using.stream()
                                .anyMatch(column -> name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(column))));
        if (!common || both.size() != 2) {
            return both;
        }
        return List.of(
                switch (join.getJoinType()) {
                    case FULL -> SqlNodes.scalar(Op.COALESCE, name, both);
                    case RIGHT -> both.get(1);
                    default -> both.get(0);
                });
    }
}
