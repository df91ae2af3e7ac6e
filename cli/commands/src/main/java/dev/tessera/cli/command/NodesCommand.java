package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.client.ApiClient;
import picocli.CommandLine.Command;

@Command(name = "nodes", description = "List the servers that share the catalog, and show which coordinator is active.")
final class NodesCommand extends ReportCommand {
    @Override
    JsonNode fetch(ApiClient api) {
        return api.get("/nodes");
    }

    @Override
    void show(JsonNode nodes) {
        list(nodes, "No server is listed yet.", "url", "roles", "active", "started");
    }
}
