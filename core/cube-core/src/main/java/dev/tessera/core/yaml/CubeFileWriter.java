package dev.tessera.core.yaml;

import com.google.common.base.Splitter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes a cube file for people to edit, with comments, which YAML libraries cannot place inside lists. A value is a map
 * with string keys, a list, a string, a number or a boolean. A depth counts the keys above a line.
 */
public final class CubeFileWriter {
    private static final String INDENT = "  ";
    private static final int COMMENT_COLUMN = 44;
    private static final int COMMENT_WIDTH = 110;
    private static final int INLINE_WIDTH = 90;
    private static final int NESTING_COST = 30;

    private final StringBuilder text = new StringBuilder();
    private final Quoting quoting;

    /** Some items of a list, which share a line and its comment. */
    public record Row(List<String> items, String comment) {}

    public CubeFileWriter(Quoting quoting) {
        this.quoting = quoting;
    }

    /** Keys that would only repeat their default are left out. */
    public static void putUnlessEmpty(Map<String, Object> content, String key, @Nullable Object value) {
        if (value != null && !List.of("", List.of(), Map.of()).contains(value)) {
            content.put(key, value);
        }
    }

    public void comment(String comment) {
        text.append(comment.isEmpty() ? "#" : "# " + printable(comment)).append('\n');
    }

    /** A comment on as many lines as it needs, indented to clear its bullet, which may be empty. */
    public void wrappedComment(String bullet, String sentence) {
        StringBuilder line = new StringBuilder(bullet);
        for (String word : Splitter.on(' ').omitEmptyStrings().split(sentence)) {
            if (line.length() + word.length() >= COMMENT_WIDTH) {
                comment(line.toString().stripTrailing());
                line = new StringBuilder(" ".repeat(bullet.length()));
            }
            line.append(word).append(' ');
        }
        comment(line.toString().stripTrailing());
    }

    /** A key whose entries follow, one level deeper. */
    public void section(int depth, String key) {
        line(INDENT.repeat(depth) + quoting.alone(key) + ":", "");
    }

    /** An entry on one line, however long: {@code at: {type: date, format: yyyyMMdd}  # the time}. */
    public void entry(int depth, String key, Object value, String comment) {
        line(INDENT.repeat(depth) + quoting.alone(key) + ": " + alone(value), comment);
    }

    /** A list at the top level, in brackets, in which each row can be removed by deleting its line. */
    public void list(String key, String comment, List<Row> rows) {
        line(quoting.alone(key) + (rows.isEmpty() ? ": []" : ": ["), comment);
        for (Row row : rows) {
            line(
                    row.items().stream().map(quoting::inBrackets).collect(Collectors.joining(", ", INDENT, ",")),
                    row.comment());
        }
        if (!rows.isEmpty()) {
            line(INDENT + "]", "");
        }
    }

    /** Entries at the top level. What is short goes on one line, and what is long has a line for each item. */
    public void entries(Map<String, Object> content) {
        block("", "", content);
    }

    @Override
    public String toString() {
        return text.toString();
    }

    /** The first line starts with {@code lead}, which is the indent or ends in the dash of an item. */
    private void block(String lead, String indent, Object collection) {
        String start = lead;
        String inner = indent + INDENT;
        for (Object item : collection instanceof Map<?, ?> map ? map.entrySet() : (Collection<?>) collection) {
            Object value = item instanceof Map.Entry<?, ?> entry ? entry.getValue() : item;
            String head = start + (item instanceof Map.Entry<?, ?> entry ? alone(entry.getKey()) + ":" : "-");
            if (value instanceof String string && isPlainLines(string)) {
                line(head + " |-", "");
                string.lines().forEach(line -> line(inner + line, ""));
            } else if (!(value instanceof Map || value instanceof Collection) || width(value) <= INLINE_WIDTH) {
                line(head + " " + alone(value), "");
            } else if (item instanceof Map.Entry) {
                line(head, "");
                block(inner, inner, value);
            } else {
                block(head + " ", inner, value);
            }
            start = indent;
        }
    }

    /** Whether it has several lines, which can be written as they are. */
    private static boolean isPlainLines(String value) {
        return value.contains("\n")
                && value.equals(value.strip())
                && !Quoting.UNPRINTABLE.matcher(value.replace('\n', ' ')).find();
    }

    /** How much of a line a value would crowd. */
    private static int width(Object value) {
        if (value instanceof Map<?, ?> map) {
            return width(map.keySet()) + width(map.values());
        } else if (value instanceof Collection<?> items) {
            return items.stream()
                    .mapToInt(item -> width(item) + (item instanceof Map ? NESTING_COST : 2))
                    .sum();
        }
        // On a line of its own, SQL with a string needs no second layer of quotes.
        return value.toString().contains("'") ? INLINE_WIDTH : value.toString().length();
    }

    private String alone(Object value) {
        return value instanceof String string ? quoting.alone(string) : inline(value);
    }

    private String inline(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> inline(entry.getKey()) + ": " + inline(entry.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        } else if (value instanceof Collection<?> items) {
            return items.stream().map(this::inline).collect(Collectors.joining(", ", "[", "]"));
        }
        return value instanceof String string ? quoting.inBrackets(string) : value.toString();
    }

    private void line(String line, String comment) {
        text.append(line);
        if (!comment.isEmpty()) {
            text.append(" ".repeat(Math.max(2, COMMENT_COLUMN - line.length())))
                    .append("# ")
                    .append(printable(comment));
        }
        text.append('\n');
    }

    private static String printable(String comment) {
        return Quoting.UNPRINTABLE.matcher(comment).replaceAll("?");
    }
}
