package dev.tessera.service.access;

import dev.tessera.coordinator.cube.CubeViews;
import dev.tessera.coordinator.project.AllowedSources;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.query.QueryResult;
import dev.tessera.query.api.QueryRequest;
import dev.tessera.query.api.StatementDescription;
import dev.tessera.service.history.Protocol;
import dev.tessera.service.history.QueryTrace;
import dev.tessera.sql.cubefile.CubeFile;
import dev.tessera.sql.dialect.SqlTable;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.FilePins;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one user can do, whatever the protocol. Every method checks the user's rights anew, so a session may be kept
 * for as long as a connection lasts: once the token is revoked, they fail with {@link ErrorCode#UNAUTHORIZED}. What
 * belongs to another project is {@link ErrorCode#NOT_FOUND}, exactly as if it did not exist. Safe for many threads.
 */
public final class Session {

    private final Account account;
    private final Services services;

    Session(Account account, Services services) {
        this.account = account;
        this.services = services;
    }

    public User user() {
        return account.user();
    }

    public boolean has(Access access) {
        return access.grantedTo(user());
    }

    public boolean revoked() {
        return !services.accounts().isCurrent(account);
    }

    public void require(Access access) {
        if (revoked()) {
            throw revocation();
        }
        if (!has(access)) {
            throw access.deniedTo(user());
        }
    }

    /** Returns once this server knows of every revocation that a reply, from any server, has told of. */
    public void awaitCurrent() {
        services.cluster().awaitCurrent();
    }

    /** The names of the user's projects, in order. */
    public List<String> projects() {
        services.cluster().awaitCurrent();
        require(Access.QUERY);
        return Stream.of(
                        Stream.of(CubeFile.DEFAULT_PROJECT),
                        services.tenancy().projects().names().stream(),
                        services.storage().catalog().cubes().stream()
                                .map(cube -> cube.model().project()),
                        services.accounts()
                                .all()
                                .flatMap(other -> Stream.ofNullable(other.user().project())))
                .flatMap(names -> names)
                .filter(user()::worksIn)
                .distinct()
                .sorted()
                .toList();
    }

    /** The project of that name, or with no name the user's own. */
    public String project(@Nullable String name) {
        services.cluster().awaitCurrent();
        String own = Objects.requireNonNullElse(user().project(), CubeFile.DEFAULT_PROJECT);
        require(Access.QUERY);
        if (name != null && !name.equals(own) && !(user().worksIn(name) && exists(name))) {
            throw noProject(name);
        }
        return Objects.requireNonNullElse(name, own);
    }

    /** The source tables and the cubes' flat tables that the user can query. */
    public List<SqlTable> tables(String project) {
        return services.engine().tables(project(project), user().restrictions());
    }

    /** A statement that fails here is never run, so it goes into the history now. */
    public StatementDescription describe(
            Protocol protocol, String sql, List<@Nullable DataType> knownTypes, String project) {
        String known = project(project);
        try {
            return services.engine().describe(sql, knownTypes, known, user().restrictions());
        } catch (RuntimeException e) {
            trace(protocol, sql, known).fail(e);
            throw e;
        }
    }

    /** The caller must close the query. */
    public RunningQuery execute(Protocol protocol, QueryRequest request) {
        QueryTrace trace = trace(protocol, request.sql(), project(request.project()));
        try {
            return open(request, trace);
        } catch (RuntimeException | Error e) {
            trace.fail(e);
            throw e;
        }
    }

    private QueryTrace trace(Protocol protocol, String sql, String project) {
        return services.diagnostics()
                .queries()
                .start(new QueryTrace.Asker(user().name(), user().id(), project, protocol), sql);
    }

    private RunningQuery open(QueryRequest request, QueryTrace trace) {
        Quotas.QuerySlot slot = services.tenancy().quotas().startQuery(request.project());
        FilePins.Pin lease = services.storage().leases().hold();
        RunningQuery query = null;
        try {
            QueryResult result = services.engine().execute(request, user().restrictions());
            query = new RunningQuery(result, this, lease, slot, trace);
            trace.opened(result, query);
            return query;
        } finally {
            if (query == null) {
                lease.close();
                slot.release(0, 0);
            }
        }
    }

    /** The cubes that the user can query, disabled ones included. Their models hold secrets, and are not for showing. */
    public List<CubeState> cubes() {
        require(Access.QUERY);
        return services.storage().catalog().cubes().stream()
                .filter(user()::sees)
                .toList();
    }

    public CubeState cube(String name) {
        return cubes().stream()
                .filter(cube -> cube.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> Catalog.noCube(name));
    }

    public List<CubeViews.CubeView> summaries() {
        require(Access.INSPECT);
        return cubes().stream().map(services.coordinator().views()::cube).toList();
    }

    public CubeViews.CubeView summary(String cube) {
        require(Access.INSPECT);
        return services.coordinator().views().cube(cube(cube));
    }

    public List<CubeViews.SegmentView> segments(String cube) {
        require(Access.INSPECT);
        return services.coordinator().views().segments(cube(cube));
    }

    public UserJobs jobs() {
        require(Access.BUILD);
        return new UserJobs(this, services);
    }

    public ManualJobs jobsByHand() {
        require(Access.SERVER);
        return new ManualJobs(this, services);
    }

    public UserAdmin users() {
        require(Access.ADMINISTER);
        return new UserAdmin(this, services);
    }

    public UserQueries queries() {
        require(Access.QUERY);
        return new UserQueries(this, services);
    }

    public UserMonitoring oversight() {
        require(Access.INSPECT);
        return new UserMonitoring(this, services);
    }

    public UserCubes cubeAdmin() {
        return new UserCubes(this, services);
    }

    public UserBackups backups() {
        return new UserBackups(this, services);
    }

    public UserProjects projectAdmin() {
        return new UserProjects(this, services);
    }

    /** Asked for each query of the server's admin, so the likely and cheap case comes first. */
    private boolean exists(String project) {
        return services.storage().catalog().cubes().stream()
                        .anyMatch(cube -> cube.model().project().equals(project))
                || projects().contains(project);
    }

    /** Disabling is how the server's admin shuts off a cube on their own sources, so a project's users must not undo it. */
    void requireSourcesIfDisabled(CubeState cube) {
        String project = user().project();
        if (project != null && !services.tenancy().switches().enabled(cube)) {
            CubeModel unused = new AllowedSources(services.tenancy().projects().get(project)).confine(cube.model());
        }
    }

    static TesseraException revocation() {
        return new TesseraException(ErrorCode.UNAUTHORIZED, "The token has been revoked");
    }

    TesseraException noProject(String name) {
        return new TesseraException(ErrorCode.NOT_FOUND, "User " + user().name() + " has no project named " + name);
    }
}
