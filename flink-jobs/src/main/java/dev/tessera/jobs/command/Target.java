package dev.tessera.jobs.command;

import dev.tessera.client.ApiClient;
import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.jobs.ManualSubmission;
import dev.tessera.jobs.Submitter;
import dev.tessera.store.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The server and cube that a job is for. */
final class Target {
    @Option(
            names = "--server",
            paramLabel = "URL",
            required = true,
            description = "Tessera's HTTP address, as task managers reach it too.")
    String server;

    @Option(names = "--cube", paramLabel = "NAME", required = true, description = "The cube.")
    String cube;

    @Option(
            names = "--certificate",
            paramLabel = "FILE",
            description = "The server's certificate as PEM, if Java does not trust it.")
    @Nullable
    Path certificate;

    /** With Flink's own parallelism, as {@code flink run -p} sets it. */
    Submitter submitter() throws IOException {
        if (!server.matches("https?://[^@\\s]+")) {
            throw new TesseraException(ErrorCode.INVALID_REQUEST, "--server must be a URL such as http://HOST:PORT");
        }
        return new Submitter(
                server.replaceFirst("/+$", ""),
                certificate == null ? null : Files.readString(certificate),
                StreamExecutionEnvironment.getExecutionEnvironment().getParallelism());
    }

    String path(String kind) {
        return ApiClient.path("cubes", cube, "flink", kind);
    }

    static ApiClient connect(Submitter submitter) {
        String token =
                Objects.requireNonNullElse(System.getenv("TESSERA_TOKEN"), "").strip();
        if (token.isEmpty()) {
            throw new TesseraException(ErrorCode.UNAUTHORIZED, "Set TESSERA_TOKEN to the token of the server's admin");
        }
        return new ApiClient(
                new ServerAddress(submitter.server(), token, submitter.certificate()), new Json().mapper());
    }

    static ManualSubmission.Reply ask(ApiClient server, String path, Object request) {
        return server.call(path, request, ManualSubmission.Reply.class);
    }
}
