package dev.tessera.service.access;

import com.google.common.collect.Sets;
import dev.tessera.coordinator.project.AllowedSources;
import dev.tessera.coordinator.project.Project;
import dev.tessera.coordinator.project.UsageLog;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.ingest.files.ConfinedFiles;
import dev.tessera.store.backends.StoreLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One user's projects: their settings, what they use, and what was changed in them. */
public final class UserProjects {
    private final Session session;
    private final Services services;

    /** What a project holds now, and what it used over some days; see {@link UsageLog.Usage}. */
    public record UsageReport(
            String project,
            long cubes,
            long bytes,
            long queries,
            long refused,
            long queryMs,
            long rowsScanned,
            long jobs,
            long jobMs) {}

    /** A limit that is null stays as it is, and 0 lifts it. */
    public record LimitChange(
            @Nullable Integer concurrentQueries,
            @Nullable Integer concurrentJobs,
            @Nullable Long storageBytes) {}

    UserProjects(Session session, Services services) {
        this.session = session;
        this.services = services;
    }

    public List<Project> list() {
        session.require(Access.BUILD);
        return session.projects().stream()
                .map(services.tenancy().projects()::get)
                .toList();
    }

    public Project limit(String name, LimitChange change) {
        return update(name, "project.limit", services.storage().json().text(change), project -> {
            Project.Limits old = project.limits();
            return project.withLimits(new Project.Limits(
                    changed(old.concurrentQueries(), change.concurrentQueries()),
                    changed(old.concurrentJobs(), change.concurrentJobs()),
                    changed(old.storageBytes(), change.storageBytes())));
        });
    }

    /** Data that is stored already stays where it is, until a merge or a build writes it anew. */
    public Project store(String name, String store) {
        return update(name, "project.store", store, project -> {
            services.storage().blobs().require(store, ErrorCode.INVALID_REQUEST);
            return project.withStore(store);
        });
    }

    public Project allow(String name, Set<String> sources) {
        return update(name, "project.allow", describe(sources), project -> {
            sources.forEach(this::validate);
            return project.withAllowed(Sets.union(Set.copyOf(project.allowed()), sources));
        });
    }

    public Project disallow(String name, Set<String> sources) {
        Project changed = update(name, "project.disallow", describe(sources), project -> {
            if (!project.allowed().containsAll(sources)) {
                throw new TesseraException(
                        ErrorCode.NOT_FOUND, "Spell what to disallow as `tessera projects` lists it for " + name);
            }
            return project.withAllowed(Sets.difference(Set.copyOf(project.allowed()), sources));
        });
        services.coordinator().afterDisallow(name);
        return changed;
    }

    public List<UsageReport> usage(int days) {
        session.require(Access.ADMINISTER);
        return session.projects().stream().map(project -> usage(project, days)).toList();
    }

    /** The latest entries before an id, the latest first; of one project, or of all the user's. */
    public List<AuditLog.Entry> audit(@Nullable String project, long before, int limit) {
        session.require(Access.ADMINISTER);
        if (project != null && !session.user().worksIn(project)) {
            throw session.noProject(project);
        }
        return services.audit().read(project == null ? session.user().project() : project, before, limit);
    }

    private UsageReport usage(String project, int days) {
        UsageLog.Usage used = services.tenancy().usage().total(project, days);
        return new UsageReport(
                project,
                session.cubes().stream()
                        .filter(cube -> cube.model().project().equals(project))
                        .count(),
                services.tenancy().quotas().storedBytes(project),
                used.queries(),
                used.refused(),
                TimeUnit.MICROSECONDS.toMillis(used.queryMicros()),
                used.rowsScanned(),
                used.jobs(),
                used.jobMillis());
    }

    private Project update(String name, String action, String detail, UnaryOperator<Project> change) {
        session.require(Access.SERVER);
        AuditLog.Change entry = new AuditLog.Change(AccountNames.project(name), action, name, detail);
        return services.tenancy()
                .projects()
                .update(name, change, transaction -> services.audit().add(transaction, session.user(), entry));
    }

    private void validate(String source) {
        AllowedSources.validate(source);
        if (source.startsWith(AllowedSources.STORE)) {
            services.storage()
                    .blobs()
                    .require(source.substring(AllowedSources.STORE.length()), ErrorCode.INVALID_REQUEST);
        }
        for (StoreLocation store :
                services.storage().storeSettings().locations().values()) {
            store.remoteFolderOverlapping(source).ifPresent(own -> {
                throw overlap(source, own);
            });
        }
        for (Path own : source.startsWith("/") ? services.ownFolders() : List.<Path>of()) {
            try {
                Path folder = ConfinedFiles.followed(Path.of(source));
                Path real = ConfinedFiles.followed(own);
                if (real.startsWith(folder) || folder.startsWith(real)) {
                    throw overlap(source, own.toString());
                }
            } catch (IOException e) {
                throw new TesseraException(ErrorCode.INVALID_REQUEST, "Cannot follow the links of " + source, e);
            }
        }
    }

    private static TesseraException overlap(String source, String own) {
        return new TesseraException(
                ErrorCode.INVALID_REQUEST,
                source + " overlaps " + own + ", where the server keeps its secrets and every project's data");
    }

    /** A webhook's path is often its secret. */
    private static String describe(Set<String> sources) {
        return sources.stream()
                .map(source -> source.replaceFirst("^(https?://)(?:[^/]*@)?([^/?]*).*", "$1$2/..."))
                .sorted()
                .collect(Collectors.joining(" "));
    }

    private static <T extends Number> @Nullable T changed(@Nullable T old, @Nullable T given) {
        if (given != null && given.longValue() < 0) {
            throw new TesseraException(ErrorCode.INVALID_REQUEST, "A limit cannot be negative; 0 lifts it");
        }
        return given == null ? old : given.longValue() == 0 ? null : given;
    }
}
