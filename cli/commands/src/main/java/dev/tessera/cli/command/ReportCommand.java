package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.cli.output.JsonPrinter;
import dev.tessera.cli.output.Listing;
import dev.tessera.client.ApiClient;
import java.io.IOException;
import picocli.CommandLine.Option;

/** A command that makes one call and shows its answer, for people or as JSON. */
abstract class ReportCommand extends ClientCommand {
    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    abstract JsonNode fetch(ApiClient api) throws IOException;

    abstract void show(JsonNode answer);

    @Override
    final void run(ApiClient api) throws IOException {
        JsonNode answer = fetch(api);
        if (json) {
            JsonPrinter.print(answer, out());
        } else {
            show(answer);
        }
    }

    final void list(JsonNode objects, String ifNone, String... members) {
        if (objects.isEmpty()) {
            say(ifNone);
        } else {
            Listing.print(objects, out(), members);
        }
    }
}
