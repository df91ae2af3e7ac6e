package dev.tessera.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.cli.output.Listing;
import dev.tessera.client.ApiClient;
import dev.tessera.client.JobWaiter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "jobs",
        description = "List builds, merges and rollbacks; inspect, cancel or retry one.",
        subcommands = {
            JobsCommand.All.class,
            JobsCommand.Show.class,
            JobsCommand.Log.class,
            JobsCommand.Wait.class,
            JobsCommand.Cancel.class,
            JobsCommand.Retry.class
        })
final class JobsCommand extends JobListing {
    static final class JobArgument {
        @Parameters(paramLabel = "JOB", description = "The job's id.")
        String id;

        String path() {
            return ApiClient.path("jobs", id);
        }
    }

    @Command(name = "list", description = "List the jobs; the same as no command.")
    static final class All extends JobListing {}

    @Command(name = "show", description = "Show a job's state, steps and outcome.")
    static final class Show extends ReportCommand {
        @Mixin
        JobArgument job;

        @Override
        JsonNode fetch(ApiClient api) {
            return api.get(job.path());
        }

        @Override
        void show(JsonNode found) {
            Listing.print(List.of(found), out(), "id", "cube", "kind", "state", "done", "total", "rows", "created");
            out().println();
            list(found.path("steps"), "No step has begun.", "name", "started", "millis");
            out().println();
            reportOutcome(found);
            if (found.hasNonNull("error")) {
                say("Error: " + found.get("error").asText());
            }
        }
    }

    @Command(name = "log", description = "Print a job's log.")
    static final class Log extends ClientCommand {
        @Mixin
        JobArgument job;

        @Override
        void run(ApiClient api) {
            api.get(job.path()).path("log").forEach(line -> say(line.asText()));
        }
    }

    @Command(name = "wait", description = "Wait for a job, and fail if it does.")
    static final class Wait extends ClientCommand {
        @Mixin
        JobArgument job;

        @Override
        void run(ApiClient api) {
            follow(api, api.get(job.path()));
        }
    }

    @Command(
            name = "cancel",
            description = "Stop a job, or give up on a failed one; the periods that it has published stay.")
    static final class Cancel extends ClientCommand {
        @Mixin
        JobArgument job;

        @Override
        void run(ApiClient api) {
            api.post(job.path() + "/cancel", ApiClient.body());
            JsonNode ended = JobWaiter.await(api, api.get(job.path()), state -> {});
            say("Job " + job.id + ": " + ended.path("state").asText() + ".");
        }
    }

    @Command(name = "retry", description = "Run a failed or cancelled job again, and wait for it.")
    static final class Retry extends ClientCommand {
        @Mixin
        JobArgument job;

        @Override
        void run(ApiClient api) {
            follow(api, api.post(job.path() + "/retry", ApiClient.body()));
        }
    }
}
