package dev.tessera.service.access;

import dev.tessera.coordinator.backup.Backups;
import dev.tessera.coordinator.backup.Garbage;
import dev.tessera.coordinator.backup.Summary;
import dev.tessera.merge.GarbageCollector;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Garbage collection and backups, for the server's admin: they reach every project's data and secrets. */
public final class UserStorage {
    private final User user;
    private final Backups backups;
    private final Garbage garbage;
    private final AuditLog audit;

    public UserStorage(User user, Backups backups, Garbage garbage, AuditLog audit) {
        this.user = user;
        this.backups = backups;
        this.garbage = garbage;
        this.audit = audit;
    }

    public GarbageCollector.Collected collectGarbage(boolean claim) {
        if (claim) {
            garbage.claimStores();
            audit.add(user, new AuditLog.Change(null, "gc.claim", "store", ""));
        }
        GarbageCollector.Collected collected = garbage.collect();
        audit.add(user, new AuditLog.Change(null, "gc", "store", collected.files() + " files"));
        return collected;
    }

    /** Audited first, since even half a backup gives data away. */
    public void backUp(OutputStream out) throws IOException {
        audit.add(user, new AuditLog.Change(null, "backup", "server", ""));
        backups.write(out);
    }

    public Summary checkBackup(byte[] summaryFile) {
        return backups.check(summaryFile);
    }

    /** A backup cannot know which of its tokens have been revoked since, so they work again only if that is asked for. */
    public Summary restore(InputStream in, boolean keepTokens) throws IOException {
        return backups.restore(in, (transaction, summary) -> {
            if (!keepTokens) {
                Accounts.removeTokens(transaction);
            }
            String detail = "the backup of " + summary.created() + (keepTokens ? ", with its tokens" : "");
            audit.add(transaction, user, new AuditLog.Change(null, "restore", "server", detail));
        });
    }
}
