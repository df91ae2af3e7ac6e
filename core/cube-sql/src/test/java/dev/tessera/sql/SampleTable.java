package dev.tessera.sql;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Expr;
import dev.tessera.sql.dialect.SqlDialect;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;

/** The table {@code t} of the tests, with a column of each type. */
public final class SampleTable {
    public static final SqlDialect DIALECT = new SqlDialect();
    public static final List<Expr.Column> COLUMNS = List.of(
            new Expr.Column("i", DataType.INT),
            new Expr.Column("b", DataType.BIGINT),
            new Expr.Column("p", DataType.decimal(12, 2)),
            new Expr.Column("w", DataType.decimal(28, 4)),
            new Expr.Column("x", DataType.DOUBLE),
            new Expr.Column("s", DataType.STRING),
            new Expr.Column("u", DataType.STRING),
            new Expr.Column("ok", DataType.BOOLEAN),
            new Expr.Column("d", DataType.DATE),
            new Expr.Column("ts", DataType.TIMESTAMP));
    public static final List<String> NAMES =
            COLUMNS.stream().map(Expr.Column::name).toList();

    private SampleTable() {}

    public static Expr expression(String sql) {
        SqlNode item =
                ((SqlSelect) DIALECT.parse("SELECT " + sql)).getSelectList().get(0);
        return DIALECT.toExpr(
                item, parts -> COLUMNS.get(NAMES.indexOf(parts.get(0).toLowerCase(Locale.ROOT))));
    }

    public static Vector vector(DataType type, Object... values) {
        VectorBuilder vector = new VectorBuilder(type, values.length);
        Arrays.stream(values).forEach(vector::appendValue);
        return vector.build();
    }

    public static List<Object> values(Vector vector) {
        return IntStream.range(0, vector.size()).mapToObj(vector::value).toList();
    }
}
