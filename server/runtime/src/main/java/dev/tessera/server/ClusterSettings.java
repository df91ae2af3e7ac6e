package dev.tessera.server;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.net.HostSpecifier;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.service.cluster.Roles;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.cluster.AdminToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/**
 * How a server stands to others.
 *
 * @param catalog a JDBC URL; null for SQLite in the server's home
 * @param password of the catalog, if it is not in the URL
 * @param adminToken null unless the environment gives one
 * @param shared whether other processes may serve dictionaries too
 * @param ownStore whether the store is the default one in the server's home, which no other server can be expected to see
 * @param advertise the host at which others reach this server, if not the one that it listens on
 * @param lease how long a silent server keeps its place
 * @param shutdownNotice how long a server that is stopping goes on taking queries
 */
public record ClusterSettings(
        Roles roles,
        @Nullable String catalog,
        @Nullable String password,
        @Nullable String adminToken,
        boolean shared,
        boolean ownStore,
        @Nullable String advertise,
        Duration lease,
        Duration shutdownNotice) {
    private static final String SQLITE = "jdbc:sqlite:";
    private static final String POSTGRES = "jdbc:postgresql:";
    private static final long LEASE_SECONDS = 10;
    private static final long NOTICE_SECONDS = 3;
    private static final int MIN_TOKEN_CHARACTERS = 24;

    static ClusterSettings of(ServerConfig config, Map<String, String> environment) {
        Set<Roles.Name> names = Objects.requireNonNullElse(config.roles(), EnumSet.allOf(Roles.Name.class));
        Roles roles = Roles.of(names);
        String catalog = config.catalog();
        boolean postgres = catalog != null && catalog.startsWith(POSTGRES);
        if (roles.names().isEmpty()) {
            throw invalid("`roles` needs at least one of query, coordinator and dict");
        }
        if (!postgres) {
            checkSqlite(roles, catalog);
        }
        if (!config.namesDefaultStore() && (!roles.query() || !roles.coordinator())) {
            throw invalid("A server with `roles: " + roles.names()
                    + "` needs the store that the others use, as `stores: {default: {path: FOLDER}}`");
        }
        UnaryOperator<@Nullable String> variable = name -> Strings.emptyToNull(environment.get(name));
        String token = variable.apply(AdminToken.VARIABLE);
        if (token != null && !token.strip().matches("[!-~]{" + MIN_TOKEN_CHARACTERS + ",}")) {
            throw invalid(AdminToken.VARIABLE + " needs " + MIN_TOKEN_CHARACTERS
                    + " or more random ASCII characters, and no spaces; `openssl rand -hex 24` makes one");
        }
        String advertise = config.advertise() == null ? variable.apply("TESSERA_ADVERTISE") : config.advertise();
        if (advertise != null && !HostSpecifier.isValid(advertise) && !advertise.matches("[A-Za-z0-9][A-Za-z0-9.-]*")) {
            throw invalid("`advertise` is a host name or an address, with no scheme or port, not " + advertise);
        }
        return new ClusterSettings(
                roles,
                catalog,
                variable.apply("TESSERA_CATALOG_PASSWORD"),
                token == null ? null : token.strip(),
                postgres || config.roles() != null,
                !config.namesDefaultStore(),
                advertise,
                seconds("lease_seconds", config.leaseSeconds(), LEASE_SECONDS, 3),
                seconds("shutdown_notice_seconds", config.shutdownNoticeSeconds(), postgres ? NOTICE_SECONDS : 0, 0));
    }

    boolean onPostgres() {
        return catalog != null && catalog.startsWith(POSTGRES);
    }

    Database openCatalog(Home home) throws IOException {
        if (catalog == null) {
            return Database.sqlite(home.catalog());
        }
        return onPostgres() ? Database.postgres(catalog, password) : Database.sqlite(sqliteFile(catalog));
    }

    /** That of a PostgreSQL catalog, wherever the driver finds it; empty if it takes none. */
    String catalogPassword() {
        return password == null
                ? requireNonNull(Driver.parseURL(requireNonNull(catalog), null)).getProperty("password", "")
                : password;
    }

    /** Leaves out the secrets. */
    @Override
    public String toString() {
        return roles.names().toString();
    }

    /** One server has a SQLite catalog to itself, but for dictionary processes on its machine. */
    private static void checkSqlite(Roles roles, @Nullable String catalog) {
        String postgres = "`catalog: " + POSTGRES + "//HOST:PORT/DATABASE?user=NAME`";
        if (!roles.cubes()) {
            if (catalog == null || !catalog.startsWith(SQLITE) || !Files.isRegularFile(sqliteFile(catalog))) {
                throw invalid("A server with only the dict role needs the main server's catalog, as " + postgres
                        + " or `catalog: " + SQLITE + "FILE`");
            }
        } else if (catalog != null) {
            throw invalid(
                    "Only a server with `roles: [dict]` can use another server's SQLite catalog; to share one, use "
                            + postgres);
        } else if (roles.query() != roles.coordinator()) {
            throw invalid("The query and coordinator roles can be in separate servers only with " + postgres);
        }
    }

    private static Path sqliteFile(String catalog) {
        return Path.of(catalog.substring(SQLITE.length()));
    }

    private static Duration seconds(String key, @Nullable Long given, long ifAbsent, long least) {
        long most = Duration.ofHours(1).toSeconds();
        if (given != null && (given < least || given > most)) {
            throw invalid("`" + key + "` is from " + least + " to " + most + ", not " + given);
        }
        return Duration.ofSeconds(Objects.requireNonNullElse(given, ifAbsent));
    }

    private static TesseraException invalid(String message) {
        return new TesseraException(ErrorCode.INVALID_REQUEST, message);
    }
}
