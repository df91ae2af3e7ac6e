package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.client.ApiClient;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Lists the jobs, which both {@code jobs} and {@code jobs list} do. */
abstract class JobListing extends ReportCommand {
    @Option(names = "--cube", paramLabel = "CUBE", description = "Only this cube's jobs.")
    @Nullable
    String cube;

    @Override
    JsonNode fetch(ApiClient api) {
        return api.get("/jobs" + new QueryString().with("cube", cube));
    }

    @Override
    void show(JsonNode jobs) {
        list(jobs, "There are no jobs.", "id", "cube", "kind", "state", "rows", "created", "finished");
    }
}
