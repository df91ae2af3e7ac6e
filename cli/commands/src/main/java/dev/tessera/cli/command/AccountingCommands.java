package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.cli.output.Listing;
import dev.tessera.client.ApiClient;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What projects have used, and who changed what. */
final class AccountingCommands {
    private AccountingCommands() {}

    @Command(name = "usage", description = "Show what each project stores, and its queries and jobs.")
    static final class Usage extends ReportCommand {
        @Option(
                names = "--days",
                paramLabel = "N",
                description = "How many UTC days to add up, today included. Default: ${DEFAULT-VALUE}.")
        int days = 30;

        @Override
        JsonNode fetch(ApiClient api) {
            return api.get("/usage?days=" + days);
        }

        @Override
        void show(JsonNode projects) {
            Listing.print(
                    projects,
                    out(),
                    "project",
                    "cubes",
                    "bytes",
                    "queries",
                    "refused",
                    "query_ms",
                    "rows_scanned",
                    "source_bytes",
                    "jobs",
                    "job_ms");
        }
    }

    @Command(name = "audit", description = "List who changed what, the latest first.")
    static final class Audit extends ReportCommand {
        @Option(names = "--project", paramLabel = "NAME", description = "Only this project's changes.")
        @Nullable
        String project;

        @Option(names = "--limit", paramLabel = "N", description = "How many entries. Default: ${DEFAULT-VALUE}.")
        int limit = 100;

        @Option(names = "--before", paramLabel = "ID", description = "Only the entries before this one.")
        @Nullable
        Long before;

        @Override
        JsonNode fetch(ApiClient api) {
            return api.get("/audit"
                    + new QueryString()
                            .with("limit", limit)
                            .with("before", before)
                            .with("project", project));
        }

        @Override
        void show(JsonNode entries) {
            list(entries, "Nothing has been changed.", "id", "at", "user", "project", "action", "target", "detail");
        }
    }
}
