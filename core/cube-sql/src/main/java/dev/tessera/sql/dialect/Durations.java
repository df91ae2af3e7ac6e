package dev.tessera.sql.dialect;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;

/** Expands the uses of one time minus another. There is no interval type, so it is EXTRACT or a comparison that measures it. */
final class Durations {
    private static final Set<String> EXTRACTS = Set.of("extract", "date_part", "datepart");
    private static final Set<String> AGGREGATES = Set.of("sum", "avg", "min", "max", "median");

    private Durations() {}

    /** Empty for any other call. */
    static Optional<SqlNode> expanded(SqlCall call) {
        if (call.isA(SqlKind.BINARY_COMPARISON)
                && call.getOperandList().stream()
                        .anyMatch(side -> !Intervals.partsOf(side).isEmpty())) {
            return seconds(call.operand(0))
                    .flatMap(left -> seconds(call.operand(1))
                            .map(right -> call.getOperator().createCall(call.getParserPosition(), left, right)));
        }
        if (!EXTRACTS.contains(SqlNodes.nameOf(call)) || call.operandCount() != 2) {
            return Optional.empty();
        }
        SqlNode unit = call.operand(0);
        String field = unit instanceof SqlIntervalQualifier qualifier
                ? Intervals.unitOf(qualifier)
                : SqlNodes.textOf(unit).orElseGet(unit::toString);
        if (call.operand(1) instanceof SqlCall difference && isDifference(difference)) {
            return Optional.of(SqlNodes.scalar(
                    TimeBindings.EXTRACT_FROM_DIFFERENCE,
                    call,
                    List.of(SqlNodes.text(field, unit), difference.operand(0), difference.operand(1))));
        }
        return field.equalsIgnoreCase("epoch") ? seconds(call.operand(1)) : Optional.empty();
    }

    /** The length of an interval, of a difference, or of an aggregate of those. */
    private static Optional<SqlNode> seconds(SqlNode node) {
        List<Intervals.Part> parts = Intervals.partsOf(node);
        if (!parts.isEmpty()) {
            return Optional.of(Intervals.seconds(parts));
        }
        if (!(node instanceof SqlCall call)) {
            return Optional.empty();
        }
        if (isDifference(call)) {
            return Optional.of(SqlNodes.scalar(TimeBindings.SECONDS_SINCE, call, call.getOperandList()));
        }
        return AGGREGATES.contains(SqlNodes.nameOf(call)) && call.operandCount() == 1
                ? seconds(call.operand(0))
                        .map(each -> call.getOperator()
                                .createCall(call.getFunctionQuantifier(), call.getParserPosition(), each))
                : Optional.empty();
    }

    private static boolean isDifference(SqlCall call) {
        return call.getKind() == SqlKind.MINUS
                && call.operandCount() == 2
                && !(call.operand(1) instanceof SqlNumericLiteral)
                && Intervals.partsOf(call.operand(1)).isEmpty();
    }
}
