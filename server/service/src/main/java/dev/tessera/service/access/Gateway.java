package dev.tessera.service.access;

import dev.tessera.coordinator.project.ProjectTable;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.service.cluster.Cluster;
import dev.tessera.store.catalog.Catalog;
import java.util.Locale;
import java.util.Optional;

/** Where every protocol lets a user in. Wrong credentials are {@link ErrorCode#UNAUTHORIZED}. Safe for many threads. */
public final class Gateway {
    private final Accounts accounts;
    private final Cluster cluster;
    private final Catalog catalog;
    private final ProjectTable projects;
    private final QueryRunner runner;
    private final UseCases useCases;

    public Gateway(
            Accounts accounts,
            Cluster cluster,
            Catalog catalog,
            ProjectTable projects,
            QueryRunner runner,
            UseCases useCases) {
        this.accounts = accounts;
        this.cluster = cluster;
        this.catalog = catalog;
        this.projects = projects;
        this.runner = runner;
        this.useCases = useCases;
    }

    public Session login(String token) {
        cluster.awaitCurrent();
        return session(accounts.withToken(token)
                .orElseThrow(() -> new TesseraException(ErrorCode.UNAUTHORIZED, "The token is not valid")));
    }

    /** The name matches in any letter case. */
    public Session login(String name, String token) {
        cluster.awaitCurrent();
        return session(accounts.withToken(token)
                .filter(account -> account.user().name().equalsIgnoreCase(name))
                .orElseThrow(Gateway::wrongLogin));
    }

    public ScramLogin scram(String name) {
        cluster.awaitCurrent();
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
        return new Session(account, accounts, cluster, catalog, projects, runner, useCases);
    }
}
