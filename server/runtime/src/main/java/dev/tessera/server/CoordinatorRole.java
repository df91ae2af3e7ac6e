package dev.tessera.server;

import com.google.common.io.Closer;
import dev.tessera.coordinator.flink.FlinkCluster;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.dict.DictionaryService;
import dev.tessera.service.cluster.Cluster;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Installation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What runs only in the active coordinator. It is made anew at each takeover, and closed when the server stands down. */
final class CoordinatorRole implements Cluster.Duty {
    private final LocalNode node;
    private final QueryRole queries;
    private final DictionaryService dictionaries;
    private final Closer term = Closer.create();
    private volatile @Nullable Coordinator active;

    CoordinatorRole(LocalNode node, QueryRole queries, DictionaryService dictionaries) {
        this.node = node;
        this.queries = queries;
        this.dictionaries = dictionaries;
    }

    boolean isActive() {
        return active != null && node.cluster().holdsLease();
    }

    Coordinator active() {
        Coordinator coordinator = active;
        if (coordinator == null) {
            throw new TesseraException(ErrorCode.UNAVAILABLE, "This server is not the active coordinator; try again");
        }
        return coordinator;
    }

    @Override
    public synchronized void takeOver() throws IOException {
        ServerSettings settings = node.settings();
        // Registered first, so that tasks can reach the coordinator for as long as they run.
        term.register(() -> active = null);
        Database database = queries.database;
        // Only the active coordinator can begin a transaction.
        Runnable requireLead = () -> database.write(handle -> {});
        FlinkCluster flink = FlinkCluster.open(
                settings.flink(),
                Installation.id(database),
                requireLead,
                node.home().scratch());
        term.register(flink::close);
        Coordinator coordinator = term.register(new Coordinator(node, queries, dictionaries, flink));
        term.register(queries.metrics.watch(coordinator.jobs, coordinator.health));
        coordinator.start();
        // Calls wait until here, so that a new job is not also resumed.
        active = coordinator;
    }

    @Override
    public synchronized void standDown() throws IOException {
        term.close();
    }
}
