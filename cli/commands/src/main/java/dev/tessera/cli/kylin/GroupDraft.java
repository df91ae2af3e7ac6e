package dev.tessera.cli.kylin;

import static dev.tessera.cli.kylin.KylinMetadata.items;
import static dev.tessera.core.yaml.CubeFileWriter.putUnlessEmpty;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** One of Kylin's aggregation groups. Time is left out of it, since every cuboid has that anyway. */
final class GroupDraft {
    private final List<String> dimensions;
    private final List<String> mandatory;
    private final List<List<String>> hierarchies;
    private final List<List<String>> joints;

    /** For each hierarchy, joint and free dimension, in how many ways a cuboid can have it. */
    private final List<Integer> ways = new ArrayList<>();

    private int maxDimensions;

    /** The function names the dimensions that are stored for one of Kylin's: none, itself, or also its extensions. */
    GroupDraft(JsonNode group, Function<String, List<String>> stored) {
        Function<JsonNode, List<String>> names = list -> items(list)
                .flatMap(name -> stored.apply(name.asText()).stream())
                .distinct()
                .toList();
        JsonNode rule = group.path("select_rule");
        dimensions = names.apply(group.path("includes"));
        mandatory = names.apply(rule.path("mandatory_dims"));
        hierarchies = ofSeveral(items(rule.path("hierarchy_dims")).map(names));
        joints = new ArrayList<>(ofSeveral(items(rule.path("joint_dims")).map(names)));
        joints.addAll(ofSeveral(items(group.path("includes"))
                .map(name -> stored.apply(name.asText()))
                .filter(extended -> extended.stream().noneMatch(this::hasRule))));
        hierarchies.forEach(levels -> ways.add(levels.size()));
        ways.addAll(Collections.nCopies(joints.size(), 1));
        dimensions.stream().filter(name -> !hasRule(name)).forEach(free -> ways.add(1));
        int cap = rule.path("dim_cap").asInt();
        maxDimensions = cap > 0 ? Math.min(cap, ways.size()) : ways.size();
    }

    boolean isEmpty() {
        return dimensions.isEmpty();
    }

    /** How many cuboids the group calls for. Fifty free dimensions make more than a long can count. */
    double cuboids() {
        double[] ofSize = new double[maxDimensions + 1];
        ofSize[0] = 1;
        for (int choices : ways) {
            for (int size = maxDimensions; size > 0; size--) {
                ofSize[size] += ofSize[size - 1] * choices;
            }
        }
        return Arrays.stream(ofSize).sum();
    }

    boolean canShrink() {
        return maxDimensions > 1;
    }

    void shrink() {
        maxDimensions--;
    }

    Map<String, Object> content() {
        Map<String, Object> content = new LinkedHashMap<>(Map.of("dimensions", dimensions));
        putUnlessEmpty(content, "mandatory", mandatory);
        putUnlessEmpty(content, "hierarchies", hierarchies);
        putUnlessEmpty(content, "joints", joints);
        if (maxDimensions < ways.size()) {
            content.put("max_dimensions", maxDimensions);
        }
        return content;
    }

    private boolean hasRule(String name) {
        return mandatory.contains(name)
                || Stream.concat(hierarchies.stream(), joints.stream()).anyMatch(rule -> rule.contains(name));
    }

    private static List<List<String>> ofSeveral(Stream<List<String>> lists) {
        return lists.filter(list -> list.size() > 1).toList();
    }
}
