package dev.tessera.server;

import com.google.common.io.Closer;
import dev.tessera.client.ServerAddress;
import dev.tessera.http.AccessRoutes;
import dev.tessera.http.BackupRoutes;
import dev.tessera.http.ClusterRoutes;
import dev.tessera.http.ConsoleFiles;
import dev.tessera.http.CubeRoutes;
import dev.tessera.http.HttpServer;
import dev.tessera.http.JobRoutes;
import dev.tessera.http.OpenApiRoutes;
import dev.tessera.http.OperationsRoutes;
import dev.tessera.http.SchemaRoutes;
import dev.tessera.http.SignInRoutes;
import dev.tessera.http.SqlRoutes;
import dev.tessera.http.TaskRoutes;
import dev.tessera.http.kylin.KylinApi;
import dev.tessera.pgwire.PostgresServer;
import dev.tessera.service.access.Gateway;
import dev.tessera.service.cluster.Readiness;
import dev.tessera.store.Json;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One running server: wires all parts together, and takes them down in reverse. */
public final class TesseraServer implements AutoCloseable {
    private final Closer parts;
    private final HttpServer http;
    private final ServerAddress address;

    private TesseraServer(Closer parts, HttpServer http, ServerAddress address) {
        this.parts = parts;
        this.http = http;
        this.address = address;
    }

    /** Returns once the server answers. */
    public static TesseraServer start(ServerSettings settings) throws IOException {
        Closer parts = Closer.create();
        try {
            return wire(settings, parts);
        } catch (IOException | RuntimeException e) {
            try (parts) {
                throw parts.rethrow(e);
            }
        }
    }

    public String url() {
        return address.url();
    }

    /** The admin's token. */
    public String token() {
        return address.token();
    }

    /** Every HTTP route, as in {@code GET /healthz}. */
    public List<String> routes() {
        return http.routes();
    }

    @Override
    public void close() throws IOException {
        parts.close();
    }

    private static TesseraServer wire(ServerSettings settings, Closer parts) throws IOException {
        LocalNode base = LocalNode.open(settings, parts);
        DictionaryRole dictionaries = parts.register(new DictionaryRole(base));
        HttpServer http = new HttpServer(new Json());
        Integer pgPort = null;
        if (settings.roles().cubes()) {
            pgPort = serveCubes(base, dictionaries, http, parts);
        } else {
            parts.register(http::close);
            http.start(
                    base.httpSettings(),
                    base.cluster(),
                    base.readiness(),
                    null,
                    () -> false,
                    List.of(TaskRoutes.ofDictionaries(dictionaries.service())));
            base.join(http);
            dictionaries.join();
        }
        String url = http.url();
        parts.register(() -> base.readiness().enter(Readiness.State.STOPPING));
        base.readiness().enter(Readiness.State.READY);
        base.home().announce(new Home.Address(url, pgPort, base.token(), settings.certificate()), new Json());
        return new TesseraServer(parts, http, new ServerAddress(url, base.token()));
    }

    /** Returns the PostgreSQL port, if this server has one. */
    private static @Nullable Integer serveCubes(
            LocalNode base, DictionaryRole dictionaries, HttpServer http, Closer parts) throws IOException {
        ServerSettings settings = base.settings();
        QueryRole queries = QueryRole.open(base, parts);
        CoordinatorRole coordinator = new CoordinatorRole(base, queries, dictionaries.service());
        Gateway gateway = new Gateway(
                queries.storage(),
                queries.tenancy(),
                queries.engine(),
                queries.diagnostics(),
                base.cluster(),
                coordinator::active,
                base.token(),
                settings.ownFolders(),
                settings.clock());
        base.cluster().follow(queries.storage().catalog());

        // Registered before what calls it, so that tasks can reach the server for as long as they run.
        Json json = queries.storage().json();

        parts.register(http::close);
        http.start(
                base.httpSettings(),
                base.cluster(),
                base.readiness(),
                gateway,
                coordinator::isActive,
                List.of(
                        new SqlRoutes(json),
                        new CubeRoutes(),
                        new SchemaRoutes(),
                        new SignInRoutes(),
                        new ConsoleFiles(),
                        new JobRoutes(),
                        new OperationsRoutes(),
                        new AccessRoutes(),
                        new BackupRoutes(),
                        new OpenApiRoutes(),
                        new ClusterRoutes(base.cluster()),
                        new KylinApi(settings.clock()),
                        new TaskRoutes(queries.storage().catalog(), coordinator::active, dictionaries.service())));
        base.join(http);
        queries.diagnostics().start(base.cluster().self().url());
        dictionaries.join();

        PostgresServer postgres = settings.roles().query()
                ? parts.register(PostgresServer.start(
                        gateway, settings.host(), settings.pgPort(), settings.tls(), settings.pgLimits()))
                : null;
        Closeable entrance = postgres == null ? () -> {} : postgres::stopListening;
        parts.register(() -> base.readiness()
                .drain(
                        settings.cluster().shutdownNotice(),
                        entrance,
                        queries.tenancy().quotas()));
        parts.register(base.cluster()::resign);
        if (settings.roles().coordinator()) {
            base.cluster().volunteer(coordinator);
        }
        return postgres == null ? null : postgres.port();
    }
}
