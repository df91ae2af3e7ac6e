package dev.tessera.server;

import dev.tessera.coordinator.schedule.ScheduledBuild;
import dev.tessera.jobs.FlinkSettings;
import dev.tessera.pgwire.ConnectionLimits;
import dev.tessera.query.api.QuerySettings;
import dev.tessera.service.cluster.Roles;
import dev.tessera.service.tls.Tls;
import dev.tessera.store.backends.StoreSettings;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a server runs.
 *
 * @param environment what {@code ${NAME}} in a webhook's URL or a stream's properties stands for
 */
public record ServerSettings(
        Path home,
        Ports ports,
        StoreSettings store,
        FlinkSettings flink,
        QuerySettings queries,
        OperationsConfig operations,
        ScheduledBuild.Pauses pauses,
        Clock clock,
        ClusterSettings cluster,
        Map<String, String> environment) {
    public static final String LOOPBACK = "127.0.0.1";

    /**
     * Where the server listens.
     *
     * @param http 0 takes a free port, as for {@code pg}
     * @param tls null leaves both ports unencrypted
     */
    public record Ports(
            String host,
            int http,
            int pg,
            ConnectionLimits pgLimits,
            @Nullable Tls tls) {}

    /** The defaults, on free ports. */
    public static ServerSettings in(Path home) {
        return ServerConfig.EMPTY.settings(home, 0, 0);
    }

    public Roles roles() {
        return cluster.roles();
    }

    /** Where the server keeps its secrets and every project's data. */
    public List<Path> ownFolders() {
        return Stream.concat(Stream.of(home), store.localFolders().stream()).toList();
    }

    @Nullable
    String certificate() {
        return ports.tls() == null ? null : ports.tls().pem();
    }

    /** Leaves out the secrets. */
    @Override
    public String toString() {
        return home.toString();
    }
}
