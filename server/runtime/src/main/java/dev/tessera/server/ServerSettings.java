package dev.tessera.server;

import dev.tessera.coordinator.schedule.ScheduledBuild;
import dev.tessera.jobs.FlinkSettings;
import dev.tessera.merge.MergeSettings;
import dev.tessera.pgwire.ConnectionLimits;
import dev.tessera.query.api.QuerySettings;
import dev.tessera.service.cluster.Roles;
import dev.tessera.service.tls.Tls;
import dev.tessera.store.backends.StoreSettings;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a server runs.
 *
 * @param httpPort 0 picks a free one, as for {@code pgPort}
 * @param tls null leaves both ports unencrypted
 */
public record ServerSettings(
        Path home,
        String host,
        int httpPort,
        int pgPort,
        ConnectionLimits pgLimits,
        @Nullable Tls tls,
        StoreSettings store,
        FlinkSettings flink,
        QuerySettings queries,
        OperationsConfig operations,
        MergeSettings merge,
        ScheduledBuild.Pauses pauses,
        Clock clock,
        ClusterSettings cluster) {
    public static final String LOOPBACK = "127.0.0.1";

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
        return tls == null ? null : tls.pem();
    }

    public ServerSettings withTime(Clock newClock, ScheduledBuild.Pauses newPauses) {
        return new ServerSettings(
                home,
                host,
                httpPort,
                pgPort,
                pgLimits,
                tls,
                store,
                flink,
                queries,
                operations,
                merge,
                newPauses,
                newClock,
                cluster);
    }
}
