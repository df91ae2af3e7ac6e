package dev.tessera.http.kylin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.coordinator.cube.CubeViews;
import dev.tessera.core.column.DataType;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.service.access.Session;
import dev.tessera.sql.expr.TextValues;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Projects, cubes and their segments as Kylin lists them. */
final class KylinCubes {
    private static final DateTimeFormatter IN_SEGMENT_NAME = DateTimeFormatter.ofPattern("yyyyMMddHHmmss", Locale.ROOT);

    private KylinCubes() {}

    static List<ObjectNode> projects(KylinCall call) {
        List<CubeState> cubes = call.session().cubes();
        return call.page(call.session().projects().stream().map(name -> {
            ObjectNode project = KylinApi.object().put("name", name);
            ArrayNode realizations = project.putArray("realizations");
            cubes.stream()
                    .filter(cube -> cube.model().project().equals(name))
                    .forEach(
                            cube -> realizations.addObject().put("type", "CUBE").put("realization", cube.name()));
            return project;
        }));
    }

    static List<ObjectNode> list(KylinCall call) {
        return call.page(call.cubes()).stream()
                .map(cube -> instance(call.session(), cube))
                .toList();
    }

    static ObjectNode setEnabled(KylinCall call, boolean enabled) {
        call.session().cubeAdmin().setEnabled(call.cube().name(), enabled);
        return instance(call.session(), call.cube());
    }

    static ObjectNode instance(Session session, CubeState cube) {
        ObjectNode instance = KylinApi.object()
                .put("uuid", cube.id())
                .put("name", cube.name())
                .put("project", cube.model().project())
                .put("descriptor", cube.name())
                .put("model", Descriptors.modelName(cube))
                .put("status", session.cubeData().summary(cube.name()).enabled() ? "READY" : "DISABLED");
        ArrayNode segments = instance.putArray("segments");
        session.cubeData().segments(cube.name()).forEach(segment -> segments.add(segment(cube, segment)));
        return instance;
    }

    private static ObjectNode segment(CubeState cube, CubeViews.SegmentView segment) {
        LocalDateTime from = time(segment.from());
        LocalDateTime to = time(segment.to());
        String name = from == null || to == null
                ? "FULL_BUILD"
                : IN_SEGMENT_NAME.format(from) + "_" + IN_SEGMENT_NAME.format(to);
        return KylinApi.object()
                .put(
                        "uuid",
                        UUID.nameUUIDFromBytes((cube.id() + name).getBytes(UTF_8))
                                .toString())
                .put("name", name)
                .put(
                        "date_range_start",
                        from == null ? 0 : from.toInstant(ZoneOffset.UTC).toEpochMilli())
                .put(
                        "date_range_end",
                        to == null
                                ? Long.MAX_VALUE
                                : to.toInstant(ZoneOffset.UTC).toEpochMilli())
                .put("status", "READY")
                .put("size_kb", segment.bytes() >> 10)
                .put("input_records", segment.rows());
    }

    private static @Nullable LocalDateTime time(@Nullable String text) {
        return text == null ? null : (LocalDateTime) TextValues.parse(text, DataType.TIMESTAMP, ZoneOffset.UTC);
    }
}
