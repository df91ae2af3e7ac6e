package dev.tessera.service.access;

import dev.tessera.coordinator.Coordinator;
import dev.tessera.coordinator.Tenancy;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.query.QueryEngine;
import dev.tessera.service.cluster.Cluster;
import dev.tessera.service.diagnostics.Diagnostics;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** Where every protocol lets a user in. Wrong credentials are {@link ErrorCode#UNAUTHORIZED}. Safe for many threads. */
public final class Gateway {
    private final Accounts accounts;
    private final Services services;

    public Gateway(
            Storage storage,
            Tenancy tenancy,
            QueryEngine engine,
            Diagnostics diagnostics,
            Cluster cluster,
            Supplier<Coordinator> coordinator,
            String adminToken,
            List<Path> ownFolders,
            Clock clock) {
        this.accounts = new Accounts(storage.database(), storage.json(), adminToken);
        this.services = new Services(
                storage,
                tenancy,
                engine,
                diagnostics,
                cluster,
                coordinator,
                accounts,
                new AuditLog(storage.database(), storage.json(), clock),
                ownFolders);
    }

    public Session login(String token) {
        services.cluster().awaitCurrent();
        return session(accounts.withToken(token)
                .orElseThrow(() -> new TesseraException(ErrorCode.UNAUTHORIZED, "The token is not valid")));
    }

    /** The name matches in any letter case. */
    public Session login(String name, String token) {
        services.cluster().awaitCurrent();
        return session(accounts.withToken(token)
                .filter(account -> account.user().name().equalsIgnoreCase(name))
                .orElseThrow(Gateway::wrongLogin));
    }

    public ScramLogin scram(String name) {
        services.cluster().awaitCurrent();
        String lowerCase = name.toLowerCase(Locale.ROOT);
        Optional<Account> account = accounts.named(lowerCase);
        return new ScramLogin(
                lowerCase,
                account.map(Account::scram).orElse(ScramVerifier.NOBODY),
                () -> session(account.orElseThrow(Gateway::wrongLogin)));
    }

    static TesseraException wrongLogin() {
        return new TesseraException(ErrorCode.UNAUTHORIZED, "The user name or the token is wrong");
    }

    private Session session(Account account) {
        return new Session(account, services);
    }
}
