package dev.tessera.service.access;

import dev.tessera.coordinator.backup.Backups;
import dev.tessera.coordinator.backup.Summary;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Backups, for the server's admin: they hold every project's data and secrets. */
public final class UserBackups {
    private final User user;
    private final Backups backups;
    private final AuditLog audit;

    UserBackups(Session session, Services services) {
        session.require(Access.SERVER);
        this.user = session.user();
        this.backups = services.coordinator().backups();
        this.audit = services.audit();
    }

    /** Audited first, since even half a backup gives data away. */
    public void write(OutputStream out) throws IOException {
        audit.add(user, new AuditLog.Change(null, "backup", "server", ""));
        backups.write(out);
    }

    public Summary check(byte[] summaryFile) {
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
