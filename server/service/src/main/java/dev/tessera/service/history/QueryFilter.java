package dev.tessera.service.history;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which queries to show; each part that is not null must hold. */
public record QueryFilter(
        @Nullable String project,
        @Nullable String user,
        @Nullable String userId,
        @Nullable String cube,
        @Nullable QueryStatus status,
        boolean onlySlow) {
    public static final QueryFilter ALL = new QueryFilter(null, null, null, null, null, false);

    public boolean passes(QueryRecord query) {
        return mayPass(query.asker())
                && (cube == null || query.scanned().cubes().contains(cube))
                && (status == null || status == query.status())
                && (!onlySlow || query.timing().slow());
    }

    boolean mayPass(QueryTrace.Asker asker) {
        return (project == null || project.equals(asker.project()))
                && (user == null || user.equals(asker.user()))
                && (userId == null || userId.equals(asker.userId()));
    }

    /** Where such queries may be. */
    Set<HistoryCategory> categories() {
        if (onlySlow) {
            return Set.of(HistoryCategory.SLOW);
        }
        return status == null
                ? Set.of(HistoryCategory.values())
                : Set.of(HistoryCategory.SLOW, HistoryCategory.of(status, false));
    }
}
