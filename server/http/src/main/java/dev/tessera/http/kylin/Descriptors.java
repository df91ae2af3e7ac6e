package dev.tessera.http.kylin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.tessera.core.aggregate.AggregateDefinitions;
import dev.tessera.core.aggregate.StoredAggregate;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Measure;
import dev.tessera.core.timeline.CubeState;
import java.util.Map;

/**
 * A cube as Kylin's pair of descriptors, for clients that write SQL from them. A descriptor can name only columns,
 * so fields that are expressions, and measures of several arguments, are left out. Sources are never shown.
 */
final class Descriptors {
    /** The aggregates that Kylin has its own words for. Any other goes by its name and the type of its result. */
    private static final Map<StoredAggregate, KylinFunction> RENAMED = Map.of(
            AggregateDefinitions.COUNT_DISTINCT, new KylinFunction("COUNT_DISTINCT", "bitmap"),
            AggregateDefinitions.APPROX_COUNT_DISTINCT, new KylinFunction("COUNT_DISTINCT", "hllc"),
            AggregateDefinitions.APPROX_PERCENTILE, new KylinFunction("PERCENTILE_APPROX", "percentile"),
            AggregateDefinitions.VARIANCE, new KylinFunction("STDDEV_SUM", "stddev_sum"));

    private record KylinFunction(String expression, String returnType) {}

    private Descriptors() {}

    static String modelName(CubeState cube) {
        return cube.name() + "_model";
    }

    static ObjectNode model(CubeState cube) {
        CubeModel model = cube.model();
        ObjectNode descriptor = KylinApi.object()
                .put("uuid", cube.id())
                .put("name", modelName(cube))
                .put("fact_table", JdbcMetadata.fullName(model.fact().name()))
                .put("fact_table_alias", Ascii.toUpperCase(model.factAlias()));
        ArrayNode lookups = descriptor.putArray("lookups");
        for (Join join : model.joins()) {
            ObjectNode condition = lookups.addObject()
                    .put("table", JdbcMetadata.fullName(join.table()))
                    .put("alias", Ascii.toUpperCase(join.alias()))
                    .put("kind", "LOOKUP")
                    .putObject("join")
                    .put("type", join.inner() ? "inner" : "left");
            join.primaryKey().stream().map(Descriptors::columnOf).forEach(condition.putArray("primary_key")::add);
            join.foreignKey().stream().map(Descriptors::columnOf).forEach(condition.putArray("foreign_key")::add);
        }
        descriptor
                .putObject("partition_desc")
                .put(
                        "partition_date_column",
                        model.time() == null ? null : columnOf(model.time().column()))
                .put("partition_type", "APPEND");
        return descriptor;
    }

    static ObjectNode cube(CubeState cube) {
        ObjectNode descriptor = KylinApi.object()
                .put("uuid", cube.id())
                .put("name", cube.name())
                .put("model_name", modelName(cube));
        ArrayNode dimensions = descriptor.putArray("dimensions");
        ArrayNode rowKey = descriptor.putObject("rowkey").putArray("rowkey_columns");
        for (Dimension dimension : cube.model().aggregates().dimensions()) {
            if (dimension.kind() == Dimension.Kind.DAY || dimension.expression() instanceof Expr.Column) {
                addDimension(dimension, dimensions, rowKey);
            }
        }
        ArrayNode measures = descriptor.putArray("measures");
        cube.model().aggregates().measures().stream()
                .filter(measure -> measure.arguments().size() <= 1
                        && measure.arguments().stream().allMatch(Expr.Column.class::isInstance))
                .forEach(measure ->
                        measures.addObject().put("name", measure.name()).set("function", function(measure)));
        return descriptor;
    }

    private static void addDimension(Dimension dimension, ArrayNode dimensions, ArrayNode rowKey) {
        String qualified = columnOf(dimension.expression());
        String column = qualified.substring(qualified.indexOf('.') + 1);
        ObjectNode described = dimensions
                .addObject()
                .put("name", dimension.kind() == Dimension.Kind.DAY ? column : Ascii.toUpperCase(dimension.name()))
                .put("table", qualified.substring(0, qualified.indexOf('.')));
        if (dimension.kind() == Dimension.Kind.DERIVED) {
            described.putNull("column").putArray("derived").add(column);
        } else {
            described.put("column", column).putNull("derived");
            rowKey.addObject().put("column", qualified).put("encoding", "dict");
        }
    }

    private static ObjectNode function(Measure measure) {
        Expr argument =
                measure.arguments().isEmpty() ? null : measure.arguments().get(0);
        String type = Ascii.toLowerCase(JdbcMetadata.typeName(measure.function().resultType()));
        KylinFunction named = RENAMED.getOrDefault(
                measure.aggregate(), new KylinFunction(measure.aggregate().name(), type));
        ObjectNode function =
                KylinApi.object().put("expression", named.expression()).put("returntype", named.returnType());
        function.putObject("parameter")
                .put("type", argument == null ? "constant" : "column")
                .put("value", argument == null ? "1" : columnOf(argument))
                .putNull("next_parameter");
        return function;
    }

    /** {@code ALIAS.COLUMN} for a column, or for the one that a cast or a cut of time is made from. */
    private static String columnOf(Expr expression) {
        return Ascii.toUpperCase(expression.columns().iterator().next().name());
    }
}
