package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.cli.output.ProgressBar;
import dev.tessera.cli.output.TerminalText;
import dev.tessera.client.ApiClient;
import dev.tessera.client.JobWaiter;
import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that talks to the server. */
abstract class ClientCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    abstract void run(ApiClient api) throws IOException;

    @Override
    public final Integer call() throws IOException {
        run(new ApiClient(ServerAddress.find(environment().variables())));
        checkOutput();
        return 0;
    }

    final Environment environment() {
        return ((TesseraCommand) spec.root().userObject()).environment();
    }

    final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    final PrintWriter err() {
        return spec.commandLine().getErr();
    }

    /** Prints text that may hold names or values from data. */
    final void say(String message) {
        out().println(TerminalText.lines(message));
    }

    final void warn(String warning) {
        out().flush();
        err().println("warning: " + TerminalText.lines(warning));
        err().flush();
    }

    /** Flushes, and fails if any output was lost. */
    final void checkOutput() {
        if (out().checkError()) {
            throw new TesseraException(ErrorCode.UNAVAILABLE, "the output is closed or full");
        }
    }

    /** Waits for a job and reports its outcome. */
    final void follow(ApiClient api, JsonNode started) {
        JsonNode job;
        if (environment().errorIsTerminal()) {
            try (ProgressBar progress = new ProgressBar(err())) {
                job = JobWaiter.await(api, started, progress::show);
            }
        } else {
            job = JobWaiter.await(api, started, state -> {});
        }
        reportOutcome(job);
        JobWaiter.checkSucceeded(job);
    }

    final void reportOutcome(JsonNode job) {
        String summary = job.path("summary").asText("");
        if (!summary.isEmpty()) {
            say(summary);
        }
        job.path("warnings").forEach(warning -> warn(warning.asText()));
    }
}
