package dev.tessera.system.harness;

import com.google.common.io.Closer;
import dev.tessera.client.ServerAddress;
import dev.tessera.coordinator.schedule.ScheduledBuild;
import dev.tessera.server.ServerConfig;
import dev.tessera.server.ServerSettings;
import dev.tessera.server.TesseraServer;
import dev.tessera.testing.PostgresSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.function.UnaryOperator;

/** A server in the tests' own JVM: warm, and within a debugger's reach. With {@code -Dtessera.postgres} its catalog is in PostgreSQL. */
public final class InProcessServer extends TestServer {
    private final Closer parts = Closer.create();
    private final TesseraServer server;
    private final ServerAddress location;

    InProcessServer(Path folder) throws IOException {
        this(folder, UnaryOperator.identity());
    }

    /** For a test that needs other settings than the shared server's. */
    public InProcessServer(Path folder, UnaryOperator<ServerSettings> change) throws IOException {
        super(folder);
        ServerSettings settings = change.apply(defaults());
        server = TesseraServer.start(settings);
        parts.register(server::close);
        location = ServerAddress.inHome(settings.home());
    }

    /** The same settings, on a clock of the test's. */
    public static ServerSettings withTime(ServerSettings usual, Clock clock, ScheduledBuild.Pauses pauses) {
        return new ServerSettings(
                usual.home(),
                usual.ports(),
                usual.store(),
                usual.flink(),
                usual.queries(),
                usual.operations(),
                pauses,
                clock,
                usual.cluster(),
                usual.environment());
    }

    @Override
    public ServerAddress location() {
        return location;
    }

    public List<String> routes() {
        return server.routes();
    }

    @Override
    public void close() throws IOException {
        parts.close();
    }

    private ServerSettings defaults() throws IOException {
        Path home = folder.resolve("home");
        if (!Boolean.getBoolean("tessera.postgres")) {
            return ServerSettings.in(home);
        }
        PostgresSandbox postgres =
                new PostgresSandbox(PostgresSandbox.programs().orElseThrow());
        parts.register(postgres::close);
        String config = "{catalog: '" + postgres.newDatabase() + "', shutdown_notice_seconds: 0}";
        return ServerConfig.read(Files.writeString(folder.resolve("postgres.yaml"), config))
                .settings(home, 0, 0);
    }
}
