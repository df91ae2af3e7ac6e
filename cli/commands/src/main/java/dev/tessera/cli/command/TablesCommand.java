package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.cli.output.Listing;
import dev.tessera.client.ApiClient;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tables",
        description = "List the declared tables and views; show or drop one.",
        subcommands = {TablesCommand.Show.class, TablesCommand.Drop.class})
final class TablesCommand extends ReportCommand {
    @Option(names = "--project", paramLabel = "NAME", description = "Only those of this project.")
    @Nullable
    String project;

    @Override
    JsonNode fetch(ApiClient api) {
        return api.get("/tables" + new QueryString().with("project", project));
    }

    @Override
    void show(JsonNode tables) {
        tables.forEach(table -> ((ObjectNode) table).put("cubes", Listing.joined(table.path("cubes"))));
        list(
                tables,
                "No table or view is declared; 'tessera apply FILE' declares some.",
                "name",
                "project",
                "kind",
                "batch",
                "stream",
                "cubes");
    }

    abstract static class OneTable extends ReportCommand {
        @Parameters(paramLabel = "NAME", description = "The table or view.")
        String name;

        @Option(names = "--project", paramLabel = "NAME", description = "Its project.")
        @Nullable
        String project;

        final String path() {
            return ApiClient.path("tables", name) + new QueryString().with("project", project);
        }
    }

    @Command(name = "show", description = "Show a table's sources or a view's query, and its columns.")
    static final class Show extends OneTable {
        @Override
        JsonNode fetch(ApiClient api) {
            return api.get(path());
        }

        @Override
        void show(JsonNode table) {
            if (table.hasNonNull("sql")) {
                table.get("sql").asText().lines().forEach(this::say);
            } else {
                Listing.print(List.of(table), out(), "name", "batch", "stream", "zone");
            }
            out().println();
            List<JsonNode> columns = table.path("columns")
                    .propertyStream()
                    .<JsonNode>map(column -> ApiClient.body()
                            .put("column", column.getKey())
                            .put("type", column.getValue().asText()))
                    .toList();
            Listing.print(columns, out(), "column", "type");
        }
    }

    @Command(
            name = "drop",
            description = "Forget a table or view that no cube or view needs. Its source is left alone.")
    static final class Drop extends OneTable {
        @Override
        JsonNode fetch(ApiClient api) {
            return api.delete(path());
        }

        @Override
        void show(JsonNode table) {
            say("The " + table.path("kind").asText() + " " + table.path("name").asText() + " is dropped.");
        }
    }
}
