package dev.tessera.sql.dialect;

import com.google.common.collect.ImmutableList;
import dev.tessera.core.column.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlBasicAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.validate.SqlNameMatchers;

/** The aggregates that Calcite lacks, or would turn into something else. */
public final class CubeAggregates {
    /** Over one or more values. Calcite's own becomes COUNT(DISTINCT). */
    public static final SqlAggFunction APPROX_COUNT_DISTINCT =
            aggregate("APPROX_COUNT_DISTINCT", ReturnTypes.BIGINT, OperandTypes.ONE_OR_MORE);

    /** A number, and a fraction from 0 to 1. */
    public static final SqlAggFunction APPROX_PERCENTILE =
            aggregate("APPROX_PERCENTILE", returning(DataType.DOUBLE), OperandTypes.NUMERIC_NUMERIC);

    /** A value, then conditions: counts the values that occur under every one of them. */
    public static final SqlAggFunction INTERSECT_COUNT =
            aggregate("INTERSECT_COUNT", ReturnTypes.BIGINT, OperandTypes.ONE_OR_MORE);

    public static final SqlAggFunction STRING_AGG =
            aggregate("STRING_AGG", returning(DataType.STRING), OperandTypes.VARIADIC);

    /**
     * Those that take their values in order. The operands are the value, the fraction or separator, and three for each sort key:
     * the key, whether it descends, and whether NULLs come first.
     */
    public static final List<SqlOperator> ORDERED = ImmutableList.of(
            STRING_AGG,
            aggregate("PERCENTILE_CONT", returning(DataType.DOUBLE), OperandTypes.VARIADIC),
            aggregate("PERCENTILE_DISC", ReturnTypes.ARG0_FORCE_NULLABLE, OperandTypes.VARIADIC));

    private CubeAggregates() {}

    /** The aggregate or window function of this name, Calcite's standard ones included. */
    static Optional<SqlOperator> find(String name) {
        List<SqlOperator> found = new ArrayList<>(List.of(APPROX_COUNT_DISTINCT, APPROX_PERCENTILE, INTERSECT_COUNT));
        found.addAll(ORDERED);
        found.removeIf(own -> !own.getName().equalsIgnoreCase(name));
        SqlStdOperatorTable.instance()
                .lookupOperatorOverloads(
                        new SqlIdentifier(name, SqlParserPos.ZERO),
                        null,
                        SqlSyntax.FUNCTION,
                        found,
                        SqlNameMatchers.withCaseSensitive(false));
        return found.stream().filter(SqlOperator::isAggregator).findFirst();
    }

    private static SqlReturnTypeInference returning(DataType type) {
        return binding -> SqlTypes.toRelType(binding.getTypeFactory(), type);
    }

    private static SqlAggFunction aggregate(
            String name, SqlReturnTypeInference result, SqlOperandTypeChecker operands) {
        return SqlBasicAggFunction.create(name, SqlKind.OTHER_FUNCTION, result, operands);
    }
}
