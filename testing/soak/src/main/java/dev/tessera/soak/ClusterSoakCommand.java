package dev.tessera.soak;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tessera.testing.PostgresSandbox;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "cluster",
        description =
                "Run two query servers, two coordinators and two dictionary processes on PostgreSQL, and strike each in turn.",
        showDefaultValues = true,
        sortOptions = false)
final class ClusterSoakCommand implements Callable<Integer> {
    private static final int MIN_EVENTS_PER_ROUND = 1000;

    @Spec
    CommandSpec spec;

    @ParentCommand
    SoakCommand parent;

    @Option(names = "--events", paramLabel = "N", description = "How many events are sent.")
    long events = 4_000_000;

    @Option(names = "--rounds", paramLabel = "N", description = "How often each server is struck.")
    int rounds = 3;

    @Option(names = "--lease-seconds", paramLabel = "N", description = "The servers' setting of that name.")
    int leaseSeconds = 10;

    @Option(
            names = "--recovery-seconds",
            paramLabel = "N",
            description = "How soon after a fault ingestion must be back.")
    int recoverySeconds = 30;

    @Option(
            names = "--catalog",
            paramLabel = "URL",
            description =
                    "An empty database, as a JDBC URL that ends in &password=...; by default one in a PostgreSQL of its own.")
    @Nullable
    String catalog;

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        if (rounds < 1 || events < (long) rounds * MIN_EVENTS_PER_ROUND) {
            throw new ParameterException(spec.commandLine(), "there must be a round, and a thousand events for each");
        }
        PrintWriter out = spec.commandLine().getOut();
        Path folder = parent.newFolder(out).toAbsolutePath();
        Events stream = Events.atLeast(events);
        try (Closer sandbox = Closer.create();
                ClusterDeployment cluster = new ClusterDeployment(folder, database(sandbox), leaseSeconds);
                Sender sender = new Sender(stream, cluster.kafka())) {
            for (String role :
                    List.of(ClusterDeployment.QUERY, ClusterDeployment.COORDINATOR, ClusterDeployment.DICT)) {
                cluster.awaitReady(role);
            }
            Files.createDirectories(folder.resolve("history"));
            Path cube = Files.writeString(folder.resolve("soak.yaml"), Events.cube(cluster.kafka(), ""));
            cluster.command("apply", cube.toString()).outOrThrow();
            Maintenance upkeep = new Maintenance(stream, folder, cluster::command, new Random(parent.seed), out);
            ClusterSoak soak =
                    new ClusterSoak(stream, cluster, sender, upkeep, Duration.ofSeconds(recoverySeconds), out);
            new PostMortem(folder, out).watch(() -> soak.run(rounds));
        }
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        return 0;
    }

    private String database(Closer closer) throws IOException {
        if (catalog != null) {
            return catalog;
        }
        PostgresSandbox postgres = new PostgresSandbox(PostgresSandbox.programs()
                .orElseThrow(
                        () -> new ParameterException(spec.commandLine(), "install PostgreSQL, or give --catalog")));
        closer.register(postgres::close);
        return postgres.newDatabase();
    }
}
