package dev.tessera.coordinator.project;

import dev.tessera.core.model.Declarations;
import dev.tessera.core.source.KeyFilter;
import dev.tessera.core.source.SourceReader;
import dev.tessera.core.source.SourceRequest;
import dev.tessera.core.source.SourceRows;
import dev.tessera.core.source.SourceSplit;
import dev.tessera.core.source.SplitListing;
import java.util.Map;

/** Reads topics for queries, but that of a table which a project's user declared only while the project is allowed it. */
public record PermittedTopics(SourceReader topics, DeclarationTable declarations, ProjectTable projects)
        implements SourceReader {
    @Override
    public SplitListing list(SourceRequest request) {
        declarations
                .of(request.project())
                .table(request.table().name())
                .filter(Declarations.DeclaredTable::confined)
                .map(declared -> declared.table().stream())
                .ifPresent(stream -> new AllowedSources(projects.get(request.project())).check(stream));
        return topics.list(request);
    }

    @Override
    public SourceRows open(SourceRequest request, SourceSplit split, Map<Integer, KeyFilter> keys) {
        return topics.open(request, split, keys);
    }
}
