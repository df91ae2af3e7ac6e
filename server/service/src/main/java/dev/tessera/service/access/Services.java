package dev.tessera.service.access;

import dev.tessera.coordinator.Coordinator;
import dev.tessera.coordinator.Tenancy;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.ErrorCode;
import dev.tessera.query.QueryEngine;
import dev.tessera.service.cluster.Cluster;
import dev.tessera.service.diagnostics.Diagnostics;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * What sessions act on.
 *
 * @param active the coordinator, while it is active in this server
 * @param ownFolders the server's home and store, which no project may be allowed to read
 */
record Services(
        Storage storage,
        Tenancy tenancy,
        QueryEngine engine,
        Diagnostics diagnostics,
        Cluster cluster,
        Supplier<Coordinator> active,
        Accounts accounts,
        AuditLog audit,
        List<Path> ownFolders) {
    /** For the endpoints that are passed on to the active coordinator; elsewhere {@link ErrorCode#UNAVAILABLE}. */
    Coordinator coordinator() {
        return active.get();
    }
}
