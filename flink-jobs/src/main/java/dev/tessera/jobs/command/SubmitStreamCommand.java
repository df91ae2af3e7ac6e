package dev.tessera.jobs.command;

import static java.util.Objects.requireNonNull;

import dev.tessera.jobs.ManualSubmission;
import dev.tessera.jobs.Submitter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "stream", description = "Run a cube's stream, in place of the job that the server would submit.")
final class SubmitStreamCommand implements Callable<Integer> {
    @Mixin
    Target target;

    @Override
    public Integer call() throws Exception {
        Submitter submitter = target.submitter();
        ManualSubmission.Reply reply = Target.ask(
                Target.connect(submitter),
                target.path("stream"),
                new ManualSubmission.Request(submitter, null, null, false, false, 0));
        Environments.holding(requireNonNull(reply.flinkJob())).execute();
        return 0;
    }
}
