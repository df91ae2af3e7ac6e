package dev.tessera.bench.measurement;

import dev.tessera.bench.comparison.Timing;
import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.store.catalog.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One installation, which can be stopped, changed from outside, and started again. */
final class Deployment {
    private final Bench bench;
    private final Path folder;
    private final @Nullable String postgres;
    private final List<ChildProcess> processes = new ArrayList<>();

    Deployment(Bench bench, Path folder, @Nullable String postgres) {
        this.bench = bench;
        this.folder = folder;
        this.postgres = postgres;
    }

    /** Returns the server that answers queries, once all are ready. */
    Server start() throws IOException, InterruptedException {
        List<Path> homes = new ArrayList<>();
        for (String roles : postgres == null ? List.of("") : List.of("query", "coordinator, dict")) {
            Path home = Files.createDirectories(home(homes.size()));
            homes.add(home);
            String shared = postgres == null
                    ? ""
                    : "catalog: '%s'\nroles: [%s]\nshutdown_notice_seconds: 0\n".formatted(postgres, roles);
            Path config = Files.writeString(
                    home.resolve("server.yaml"), shared + "stores: {default: {path: '" + store() + "'}}\n");
            processes.add(bench.start(
                    Map.of("TESSERA_HOME", home.toString()),
                    "serve",
                    "--http-port",
                    "0",
                    "--pg-port",
                    "0",
                    "--config",
                    config.toString()));
        }
        for (int number = 1; number < homes.size(); number++) {
            processes.get(number).awaitServer(homes.get(number));
        }
        return new Server(processes.get(0), processes.get(0).awaitServer(home(0)), ServerAddress.postgresPort(home(0)));
    }

    void stop() {
        processes.forEach(ChildProcess::close);
        processes.clear();
    }

    double processorSeconds() {
        return processes.stream()
                .mapToDouble(process -> Timing.processorSeconds(process.handle()))
                .sum();
    }

    /** While it is stopped. */
    Database openCatalog() {
        return postgres == null ? Database.sqlite(home(0).resolve("catalog.db")) : Database.postgres(postgres, null);
    }

    Path store() {
        return folder.resolve("store");
    }

    private Path home(int number) {
        return folder.resolve("home-" + number);
    }
}
