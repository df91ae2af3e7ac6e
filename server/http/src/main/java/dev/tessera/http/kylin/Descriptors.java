package dev.tessera.http.kylin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Measure;
import dev.tessera.core.timeline.CubeState;

/**
 * A cube as Kylin's pair of descriptors, for clients that write SQL from them. A descriptor can name only columns,
 * so fields that are expressions are left out. Sources are never shown.
 */
final class Descriptors {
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
                .filter(measure -> measure.argument() == null || measure.argument() instanceof Expr.Column)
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
        Expr argument = measure.argument();
        ObjectNode function = KylinApi.object()
                .put(
                        "expression",
                        switch (measure.kind()) {
                            case APPROX_COUNT_DISTINCT -> "COUNT_DISTINCT";
                            case APPROX_PERCENTILE -> "PERCENTILE_APPROX";
                            case VARIANCE -> "STDDEV_SUM";
                            case COUNT, SUM, MIN, MAX, COUNT_DISTINCT ->
                                measure.kind().name();
                        })
                .put(
                        "returntype",
                        switch (measure.kind()) {
                            case COUNT_DISTINCT -> "bitmap";
                            case APPROX_COUNT_DISTINCT -> "hllc";
                            case APPROX_PERCENTILE -> "percentile";
                            case VARIANCE -> "stddev_sum";
                            case COUNT, SUM, MIN, MAX ->
                                Ascii.toLowerCase(
                                        JdbcMetadata.typeName(measure.function().resultType()));
                        });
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
