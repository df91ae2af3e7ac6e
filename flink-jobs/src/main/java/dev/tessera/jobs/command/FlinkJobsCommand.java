package dev.tessera.jobs.command;

import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The program of {@code tessera-jobs.jar}. It runs inside Flink's client or job manager, so it never exits the JVM. */
@Command(
        name = "flink run tessera-jobs.jar",
        description = "Submit a cube's job by hand, with the token of the server's admin in TESSERA_TOKEN.",
        subcommands = {SubmitStreamCommand.class, SubmitBuildCommand.class, FlinkJobsCommand.Submit.class})
public final class FlinkJobsCommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) throws Exception {
        CommandLine line = new CommandLine(new FlinkJobsCommand()).setExpandAtFiles(false);
        try {
            line.getExecutionStrategy().execute(line.parseArgs(arguments));
        } catch (CommandLine.ParameterException e) {
            e.getCommandLine().usage(line.getErr());
            throw e;
        } catch (CommandLine.ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    /** What the coordinator runs on a job manager. */
    @Command(name = "submit", hidden = true)
    static final class Submit implements Callable<Integer> {
        @Parameters
        String job;

        @Override
        public Integer call() throws Exception {
            Environments.holding(job).executeAsync();
            return 0;
        }
    }
}
