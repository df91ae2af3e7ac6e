package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.client.ApiClient;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "health", description = "Score each cube, the worst first, and say what to do about it.")
final class HealthCommand extends ReportCommand {
    @Parameters(paramLabel = "CUBE", arity = "0..1", description = "Only this cube.")
    @Nullable
    String cube;

    @Option(names = "--project", paramLabel = "NAME", description = "Only this project's cubes.")
    @Nullable
    String project;

    @Option(
            names = "--finding",
            paramLabel = "KIND",
            description = "Only cubes with such a finding: holes, stale, late_events, drift and so on.")
    @Nullable
    String finding;

    @Option(names = "--max-score", paramLabel = "N", description = "Only cubes that score at most this.")
    @Nullable
    Integer maxScore;

    @Option(
            names = "--min-expansion",
            paramLabel = "X",
            description = "Only cubes at least this many times the size of their base cuboid.")
    @Nullable
    Double minExpansion;

    @Option(names = "--min-days-since-build", paramLabel = "N", description = "Only cubes not built for this long.")
    @Nullable
    Integer minDaysSinceBuild;

    @Option(names = "--min-days-since-query", paramLabel = "N", description = "Only cubes not queried for this long.")
    @Nullable
    Integer minDaysSinceQuery;

    @Option(names = "--notify", description = "Send the summary of all your cubes to their webhooks now, instead.")
    boolean notify;

    @Override
    JsonNode fetch(ApiClient api) {
        String filters = new QueryString()
                .with("cube", cube)
                .with("project", project)
                .with("finding", finding)
                .with("max_score", maxScore)
                .with("min_expansion", minExpansion)
                .with("min_days_since_build", minDaysSinceBuild)
                .with("min_days_since_query", minDaysSinceQuery)
                .toString();
        if (!notify) {
            return api.get("/health" + filters);
        }
        if (!filters.isEmpty()) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST, "--notify sends the whole summary, and takes no filter");
        }
        JsonNode outcome = api.post("/health/notify", ApiClient.body());
        List<String> failures =
                outcome.path("failures").valueStream().map(JsonNode::asText).toList();
        if (!failures.isEmpty()) {
            throw new TesseraException(ErrorCode.UNAVAILABLE, String.join("\n", failures));
        }
        if (outcome.path("sent").asInt() == 0) {
            throw new TesseraException(
                    ErrorCode.NOT_FOUND,
                    "There is no webhook: set `operations.webhook` in the server's configuration, or `schedule.notify` in a cube");
        }
        return outcome;
    }

    @Override
    void show(JsonNode answer) {
        if (notify) {
            say("Webhooks told: " + answer.path("sent").asInt() + ".");
            return;
        }
        list(
                answer,
                "There is no such cube.",
                "cube",
                "score",
                "status",
                "rows",
                "bytes",
                "expansion",
                "days_since_build",
                "days_since_query");
        for (JsonNode one : answer) {
            if (!one.path("findings").isEmpty()) {
                out().println();
                say(one.path("cube").asText());
            }
            for (JsonNode found : one.path("findings")) {
                say("  " + found.path("severity").asText() + " ("
                        + found.path("kind").asText() + "): "
                        + found.path("message").asText());
                say("    " + found.path("action").asText());
            }
        }
    }
}
