package dev.tessera.cli.kylin;

import com.google.common.base.Splitter;
import dev.tessera.cli.output.TerminalText;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.CollectionNode;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Lays a cube file out for people: what is short goes on one line, and what is long has a line for each item. */
final class CubeYaml {
    private static final int INLINE_WIDTH = 90;
    private static final int NESTING_COST = 30;
    private static final int COMMENT_WIDTH = 110;

    private CubeYaml() {}

    /** Keys that would only repeat their default are left out. */
    static void putUnlessEmpty(Map<String, Object> content, String key, @Nullable Object value) {
        if (value != null && !List.of("", List.of(), Map.of()).contains(value)) {
            content.put(key, value);
        }
    }

    static String write(String description, List<String> notes, Map<String, Object> content) {
        StringWriter text = new StringWriter();
        description.lines().forEach(line -> text.append(comment("# ", line)));
        if (!notes.isEmpty()) {
            text.append(description.isEmpty() ? "" : "#\n").append("# Differences from the Kylin cube:\n");
            notes.forEach(note -> text.append(comment("# - ", note)));
        }
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setDereferenceAliases(true);
        Yaml yaml = new Yaml(options);
        MappingNode root = (MappingNode) yaml.represent(content);
        layOut(root);
        root.setFlowStyle(FlowStyle.BLOCK);
        yaml.serialize(root, text);
        return text.toString();
    }

    /** Chooses the style of each collection, and returns how much of a line it would crowd. */
    private static int layOut(Node node) {
        if (node instanceof ScalarNode scalar) {
            // On a line of its own, SQL with a string needs no second layer of quotes.
            return scalar.getValue().contains("'")
                    ? INLINE_WIDTH
                    : scalar.getValue().length();
        }
        Stream<Node> children = node instanceof MappingNode mapping
                ? mapping.getValue().stream().flatMap(pair -> Stream.of(pair.getKeyNode(), pair.getValueNode()))
                : ((SequenceNode) node).getValue().stream();
        int width = children.mapToInt(child -> layOut(child) + (child instanceof MappingNode ? NESTING_COST : 2))
                .sum();
        ((CollectionNode<?>) node).setFlowStyle(width <= INLINE_WIDTH ? FlowStyle.FLOW : FlowStyle.BLOCK);
        return width;
    }

    private static String comment(String bullet, String sentence) {
        StringBuilder comment = new StringBuilder(bullet.strip());
        int lineStart = 0;
        for (String word : Splitter.on(' ').omitEmptyStrings().split(TerminalText.line(sentence))) {
            if (comment.length() - lineStart + word.length() > COMMENT_WIDTH) {
                lineStart = comment.append('\n').length();
                comment.append('#').append(" ".repeat(bullet.length() - 2));
            }
            comment.append(' ').append(word);
        }
        return comment.append('\n').toString();
    }
}
