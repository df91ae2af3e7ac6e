package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables and views that a project has apart from its cubes, each in the order of their names. */
public record Declarations(
        @JsonProperty("tables") List<DeclaredTable> tables,
        @JsonProperty("views") List<View> views) {
    public static final Declarations NONE = new Declarations(List.of(), List.of());

    /**
     * A table that needs no cube.
     *
     * @param zone the one that its instants are read in; if null, that of its cubes, or else UTC
     * @param confined whether a project's own user declared it, so that it reads only the project's allowed sources
     */
    public record DeclaredTable(
            @JsonProperty("table") Table table,
            @JsonProperty("zone") @Nullable ZoneId zone,
            @JsonProperty("confined") boolean confined) {
        public String name() {
            return table.name();
        }
    }

    /** A query with a name. */
    public record View(
            @JsonProperty("name") String name,
            @JsonProperty("sql") String sql) {}

    public Optional<DeclaredTable> table(String name) {
        return tables.stream()
                .filter(table -> table.name().equalsIgnoreCase(name))
                .findAny();
    }

    public Optional<View> view(String name) {
        return views.stream().filter(view -> view.name().equalsIgnoreCase(name)).findAny();
    }

    public boolean has(String name) {
        return table(name).isPresent() || view(name).isPresent();
    }

    /** The later ones take the place of whatever has their names. */
    public Declarations with(Declarations later) {
        return new Declarations(
                Stream.concat(tables.stream().filter(table -> !later.has(table.name())), later.tables.stream())
                        .sorted(Comparator.comparing(DeclaredTable::name))
                        .toList(),
                Stream.concat(views.stream().filter(view -> !later.has(view.name())), later.views.stream())
                        .sorted(Comparator.comparing(View::name))
                        .toList());
    }

    public Declarations without(String name) {
        return new Declarations(
                tables.stream()
                        .filter(table -> !table.name().equalsIgnoreCase(name))
                        .toList(),
                views.stream()
                        .filter(view -> !view.name().equalsIgnoreCase(name))
                        .toList());
    }
}
