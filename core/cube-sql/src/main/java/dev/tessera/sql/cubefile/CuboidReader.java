package dev.tessera.sql.cubefile;

import dev.tessera.core.cubing.Lattice;
import dev.tessera.core.model.CuboidRules;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Layout;
import dev.tessera.sql.yaml.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads {@code cuboids}. */
final class CuboidReader {
    private static final int MAX_BUDGET = 1000;

    private final Dimensions dimensions;
    private final Optional<Entry> cuboids;

    CuboidReader(Entry cube, Dimensions dimensions) {
        this.dimensions = dimensions;
        this.cuboids =
                cube.find("cuboids").map(entry -> entry.allowing("groups", "include", "order", "budget", "algorithm"));
    }

    /** The fingerprints of the dimensions that rows are sorted by first. */
    List<String> order() {
        return fingerprints(items("order"));
    }

    /** Each ranked dimension gets a cuboid of its own. */
    CuboidRules rules(List<Expr> ranked, Layout layout) {
        Stream<List<String>> included = Stream.concat(
                items("include").stream().map(list -> fingerprints(list.items())),
                ranked.stream().map(dimensions::stored));
        CuboidRules rules = new CuboidRules(
                items("groups").stream().map(this::group).toList(),
                included.distinct().toList(),
                find("budget").map(budget -> budget.number(MAX_BUDGET)).orElse(CuboidRules.DEFAULT.budget()),
                find("algorithm")
                        .map(entry -> entry.oneOf(List.of(CuboidRules.Algorithm.values())))
                        .orElse(CuboidRules.DEFAULT.algorithm()));
        cuboids.ifPresent(entry -> entry.locating(() -> new Lattice(layout).required(rules)));
        return rules;
    }

    private CuboidRules.Group group(Entry group) {
        group.allowing("dimensions", "mandatory", "hierarchies", "joints", "max_dimensions");
        return new CuboidRules.Group(
                fingerprints(group.get("dimensions").items()),
                fingerprints(group.items("mandatory")),
                lists(group, "hierarchies"),
                lists(group, "joints"),
                group.find("max_dimensions").map(most -> most.integer(1)).orElse(0));
    }

    private List<List<String>> lists(Entry group, String key) {
        List<List<String>> lists = new ArrayList<>();
        for (Entry list : group.items(key)) {
            if (list.isScalar()) {
                throw list.error("A list of lists is expected, as in " + key + ": [[a, b]]");
            }
            lists.add(fingerprints(list.items()));
        }
        return List.copyOf(lists);
    }

    private List<String> fingerprints(List<Entry> names) {
        return names.stream()
                .flatMap(name -> dimensions.stored(name).stream())
                .distinct()
                .toList();
    }

    private Optional<Entry> find(String key) {
        return cuboids.flatMap(entry -> entry.find(key));
    }

    private List<Entry> items(String key) {
        return find(key).map(Entry::items).orElse(List.of());
    }
}
