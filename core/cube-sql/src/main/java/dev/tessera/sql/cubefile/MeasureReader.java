package dev.tessera.sql.cubefile;

import com.google.common.collect.Iterables;
import dev.tessera.core.aggregate.AggregateKind;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Measure;
import dev.tessera.sql.dialect.Suggestions;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.yaml.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.jspecify.annotations.Nullable;

/** Reads {@code measures} and {@code dictionaries}. */
final class MeasureReader {
    private static final List<String> FUNCTIONS = List.of(
            "SUM", "MIN", "MAX", "COUNT", "AVG", "VARIANCE", "APPROX_COUNT_DISTINCT", "APPROX_PERCENTILE", "TOP_N");

    /** One measure answers them all. */
    private static final Set<String> VARIANCES = Set.of("VAR_POP", "VAR_SAMP", "STDDEV", "STDDEV_POP", "STDDEV_SAMP");

    private record Aggregate(AggregateKind kind, Expr argument) {}

    private final ColumnScope scope;
    private final Dimensions dimensions;
    private final Set<Aggregate> aggregates = new LinkedHashSet<>();
    private final List<Expr> ranked = new ArrayList<>();

    MeasureReader(ColumnScope scope, Dimensions dimensions) {
        this.scope = scope;
        this.dimensions = dimensions;
    }

    void add(Entry entry) {
        String text = entry.bracketedText();
        aggregates.addAll(entry.locating(() -> read(scope.parse(text), null)));
    }

    /** The dimensions of the TOP_N measures. A cuboid of each alone answers its ranking exactly. */
    List<Expr> ranked() {
        return ranked;
    }

    List<Measure> measures(Entry cube, String project, String name, Fingerprints fingerprints) {
        Map<Expr, String> shared = new HashMap<>();
        cube.find("dictionaries")
                .ifPresent(all -> all.members().forEach((column, dictionary) -> {
                    Expr argument = scope.named(dictionary.withText(column)).expression();
                    if (!aggregates.contains(new Aggregate(AggregateKind.COUNT_DISTINCT, argument))) {
                        throw dictionary.error("A dictionary serves a distinct count. Add COUNT(DISTINCT "
                                + scope.render(argument) + ") to measures.");
                    }
                    shared.put(argument, project + "/" + dictionary.name());
                }));
        List<Measure> measures = new ArrayList<>(List.of(Measure.ROW_COUNT));
        for (Aggregate aggregate : aggregates) {
            Expr argument = aggregate.argument();
            boolean distinct = aggregate.kind() == AggregateKind.COUNT_DISTINCT;
            String dictionary = distinct && argument.type().storedAsBytes()
                    ? shared.getOrDefault(argument, project + "/" + name + "/" + fingerprints.meaning(argument))
                    : null;
            measures.add(new Measure(
                    (distinct ? "COUNT(DISTINCT " : aggregate.kind() + "(") + scope.render(argument) + ")",
                    aggregate.kind(),
                    argument,
                    dictionary,
                    fingerprints.ofMeasure(aggregate.kind(), argument, dictionary)));
        }
        return List.copyOf(measures);
    }

    private List<Aggregate> read(SqlNode node, @Nullable Expr filter) {
        if (node.getKind() == SqlKind.AS) {
            throw Exprs.invalid("A measure takes no name: queries ask for it by its expression. Leave out the AS.");
        }
        if (node.getKind() == SqlKind.FILTER) {
            return read(((SqlCall) node).operand(0), scope.stored(((SqlCall) node).operand(1)));
        }
        String written =
                node instanceof SqlCall call ? call.getOperator().getName().toUpperCase(Locale.ROOT) : "";
        String function = VARIANCES.contains(written) ? "VARIANCE" : written;
        if (!FUNCTIONS.contains(function)) {
            throw Exprs.invalid("A measure is one of " + String.join(", ", FUNCTIONS) + "; queries can combine them."
                    + Suggestions.nearest(function, FUNCTIONS));
        }
        SqlCall call = (SqlCall) node;
        boolean distinct = call.getFunctionQuantifier() != null
                && call.getFunctionQuantifier().getValue() == SqlSelectKeyword.DISTINCT;
        if (distinct && !function.contains("COUNT")) {
            throw Exprs.invalid(
                    "Only COUNT takes DISTINCT. Make the value a dimension, and queries can aggregate it so.");
        }
        if (function.equals("TOP_N")) {
            return topN(call, filter);
        }
        boolean several = distinct || function.equals("APPROX_COUNT_DISTINCT");
        Expr argument = argument(call, several, filter);
        if (Set.of("SUM", "AVG", "VARIANCE", "APPROX_PERCENTILE").contains(function)
                && !argument.type().numeric()) {
            throw Exprs.invalid(written + " needs a number, and " + scope.render(argument) + " is " + argument.type());
        }
        if (function.equals("AVG")) {
            return List.of(new Aggregate(AggregateKind.SUM, argument), new Aggregate(AggregateKind.COUNT, argument));
        }
        AggregateKind kind =
                distinct && function.equals("COUNT") ? AggregateKind.COUNT_DISTINCT : AggregateKind.valueOf(function);
        boolean countsRows =
                kind == AggregateKind.COUNT && argument instanceof Expr.Literal literal && literal.text() != null;
        return countsRows ? List.of() : List.of(new Aggregate(kind, argument));
    }

    private List<Aggregate> topN(SqlCall call, @Nullable Expr filter) {
        if (call.operandCount() != 2) {
            throw Exprs.invalid("Write TOP_N(dimension, SUM(value))");
        }
        SqlNode key = call.operand(0);
        Expr dimension = dimensions.byGivenName(key.toString()).orElseGet(() -> scope.stored(key));
        if (!(dimension instanceof Expr.Column) && dimensions.stored(dimension).isEmpty()) {
            throw Exprs.invalid("Add " + scope.render(dimension) + " AS name to dimensions, and rank by that name");
        }
        dimensions.addPlain(dimension);
        ranked.add(dimension);
        return read(call.operand(1), filter);
    }

    /** A filter is a CASE around each value, which is also how a query may spell it. */
    private Expr argument(SqlCall call, boolean several, @Nullable Expr filter) {
        String function = call.getOperator().getName().toUpperCase(Locale.ROOT);
        List<SqlNode> operands = call.getOperandList();
        // One sketch answers every fraction.
        int most = several ? Integer.MAX_VALUE : function.equals("APPROX_PERCENTILE") ? 2 : 1;
        if (operands.isEmpty() || operands.size() > most) {
            throw Exprs.invalid("Wrong number of arguments for " + function);
        }
        List<Expr> values = new ArrayList<>();
        for (SqlNode operand : Iterables.limit(operands, several ? most : 1)) {
            boolean everyRow =
                    function.equals("COUNT") && !several && operand instanceof SqlIdentifier name && name.isStar();
            Expr value = everyRow ? Exprs.literal(1) : scope.stored(operand);
            values.add(filter == null ? value : Exprs.caseWhen(List.of(filter, value, Exprs.NULL)));
        }
        return Exprs.rowKey(values);
    }
}
