package dev.tessera.service.cluster;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** What a server does. */
public record Roles(boolean query, boolean coordinator, boolean dictionaries) {
    public static final String QUERY = "query";

    /** As {@code roles} names them. */
    public enum Name {
        QUERY,
        COORDINATOR,
        DICT
    }

    public static Roles of(Set<Name> names) {
        return new Roles(names.contains(Name.QUERY), names.contains(Name.COORDINATOR), names.contains(Name.DICT));
    }

    /** Whether it knows the cubes, and serves the API. */
    public boolean cubes() {
        return query || coordinator;
    }

    public List<String> names() {
        return Stream.of(query ? QUERY : null, coordinator ? "coordinator" : null, dictionaries ? "dict" : null)
                .filter(Objects::nonNull)
                .toList();
    }
}
