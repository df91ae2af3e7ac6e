package dev.tessera.http.kylin;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.http.Call;
import dev.tessera.service.access.Session;
import dev.tessera.service.access.UserJobs;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request of a Kylin client that has logged in. */
record KylinCall(Call call, Session session) {
    Context context() {
        return call.context();
    }

    /** Clients send members that only Kylin has use for, so the body is read loosely. */
    JsonNode body() throws IOException {
        return call.body(JsonNode.class);
    }

    CubeState cube() {
        return session.cube(call.path("cube"));
    }

    UserJobs jobs() {
        return session.jobs();
    }

    String job() {
        return call.path("job");
    }

    /** Kylin matches a project in any letter case. No name means the user's own. */
    String project(@Nullable String name) {
        String given = Strings.emptyToNull(name);
        if (given == null || given.equals(session.project(null))) {
            return session.project(null);
        }
        List<String> projects = session.projects();
        return projects.contains(given)
                ? given
                : projects.stream().filter(given::equalsIgnoreCase).findFirst().orElseGet(() -> session.project(given));
    }

    /** The user's cubes that the parameters {@code projectName}, {@code cubeName} and {@code modelName} select. */
    Stream<CubeState> cubes() {
        String projectName = Strings.emptyToNull(call.query("projectName"));
        String project = projectName == null ? null : project(projectName);
        return session.cubes().stream()
                .filter(cube -> project == null || cube.model().project().equals(project))
                .filter(cube -> selects("cubeName", cube.name()) && selects("modelName", Descriptors.modelName(cube)))
                .sorted(Comparator.comparing(CubeState::name));
    }

    /** The part that the parameters {@code offset} and {@code limit} select. */
    <T> List<T> page(Stream<T> all) {
        return all.skip(number("offset", 0))
                .limit(number("limit", Long.MAX_VALUE))
                .toList();
    }

    long number(String parameter, long otherwise) {
        String text = call.query(parameter);
        return Strings.isNullOrEmpty(text) ? otherwise : number(parameter, text);
    }

    /** A member that is missing or null is 0, as it is to Kylin. */
    static long number(JsonNode body, String member) {
        return body.hasNonNull(member) ? number(member, body.get(member).asText()) : 0;
    }

    private static long number(String name, String text) {
        Long value = Longs.tryParse(text);
        if (value == null || value < 0) {
            throw Call.invalid(name + " must be a whole number that is not negative", null);
        }
        return value;
    }

    private boolean selects(String parameter, String name) {
        String wanted = call.query(parameter);
        return Strings.isNullOrEmpty(wanted) || wanted.equalsIgnoreCase(name);
    }
}
