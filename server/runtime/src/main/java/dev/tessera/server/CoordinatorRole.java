package dev.tessera.server;

import com.google.common.io.Closer;
import dev.tessera.coordinator.Coordinator;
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
    private final LocalNode base;
    private final QueryRole queries;
    private final DictionaryService dictionaries;
    private final Closer term = Closer.create();
    private volatile @Nullable Coordinator active;

    CoordinatorRole(LocalNode base, QueryRole queries, DictionaryService dictionaries) {
        this.base = base;
        this.queries = queries;
        this.dictionaries = dictionaries;
    }

    boolean isActive() {
        return active != null && base.cluster().holdsLease();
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
        ServerSettings settings = base.settings();
        // Registered first, so that tasks can reach the coordinator for as long as they run.
        term.register(() -> active = null);
        Database database = queries.storage().database();
        // Only the active coordinator can begin a transaction.
        Runnable requireLead = () -> database.write(handle -> {});
        FlinkCluster flink = FlinkCluster.open(
                settings.flink(),
                Installation.id(database),
                requireLead,
                base.home().scratch());
        term.register(flink::close);
        Coordinator coordinator = new Coordinator(
                queries.storage(),
                queries.tenancy(),
                dictionaries,
                flink,
                new Coordinator.Settings(
                        base.home().scratch(),
                        base::address,
                        settings.merge(),
                        settings.pauses(),
                        settings.operations().oversight()));
        term.register(coordinator::close);
        term.register(queries.diagnostics().metrics().watch(coordinator));
        coordinator.start();
        // Calls wait until here, so that a new job is not also resumed.
        active = coordinator;
    }

    @Override
    public synchronized void standDown() throws IOException {
        term.close();
    }
}
