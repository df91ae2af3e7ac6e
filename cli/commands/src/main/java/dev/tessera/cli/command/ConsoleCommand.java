package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.client.ApiClient;
import picocli.CommandLine.Command;

@Command(
        name = "console",
        description = "Print a link that opens the web console signed in. It works once, within an hour.")
final class ConsoleCommand extends ReportCommand {
    @Override
    JsonNode fetch(ApiClient api) {
        String ticket = api.post("/tickets", ApiClient.body()).path("ticket").asText();
        return ApiClient.body().put("url", api.url() + "/console/#/?ticket=" + ticket);
    }

    @Override
    void show(JsonNode link) {
        out().println(link.path("url").asText());
    }
}
