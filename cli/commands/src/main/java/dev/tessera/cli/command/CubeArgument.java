package dev.tessera.cli.command;

import dev.tessera.client.ApiClient;
import picocli.CommandLine.Parameters;

/** The cube that a command acts on. */
final class CubeArgument {
    @Parameters(index = "0", paramLabel = "CUBE", description = "The cube's name.")
    String name;

    String path() {
        return ApiClient.path("cubes", name);
    }
}
