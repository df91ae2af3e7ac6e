package dev.tessera.http;

import dev.tessera.coordinator.backup.Summary;
import dev.tessera.service.access.Access;

/** Backups, as zip archives of any length. */
public final class BackupRoutes implements Routes {
    @Override
    public void addTo(Api api) {
        api.post("/backup", Access.SERVER, (call, session) -> {
            call.context().contentType("application/zip");
            session.storage().backUp(call.context().res().getOutputStream());
            return null;
        });
        api.post(
                "/restore/check",
                Access.SERVER,
                (call, session) -> session.storage().checkBackup(call.bytes(Summary.MAX_BYTES)));
        api.post(
                "/restore",
                Access.SERVER,
                (call, session) -> session.storage().restore(call.stream(), call.flag("keep_tokens")));
    }
}
