package dev.tessera.ingest.format;

import com.google.common.base.Splitter;
import dev.tessera.ingest.row.SourceColumn;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The way to a field, in the forms by which paths are compared.
 *
 * @param steps the keys as they are spelled; an array's element is its index
 * @param parts the steps split at dots and indexes. A flattened name, {@code items[0].sku}, has the same parts as the
 *     nested field: {@code items}, {@code 0} and {@code sku}.
 * @param folded the parts, {@linkplain SourceColumn#fold folded}
 */
public record FieldPath(List<String> steps, List<String> parts, List<String> folded) {
    private static final Pattern INDEX = Pattern.compile("\\[(\\d+)]");

    public static FieldPath of(List<String> steps) {
        List<String> parts =
                steps.stream().flatMap(step -> partsOf(step).stream()).toList();
        return new FieldPath(
                steps, parts, parts.stream().map(SourceColumn::fold).toList());
    }

    public static List<String> partsOf(String step) {
        return Splitter.on('.')
                .splitToList(step.indexOf('[') < 0 ? step : INDEX.matcher(step).replaceAll(".$1"));
    }

    /** Whether, in any letter case, this is the other path or lies inside it. */
    public boolean startsWith(FieldPath other) {
        return other.folded.size() <= folded.size()
                && folded.subList(0, other.folded.size()).equals(other.folded);
    }

    @Override
    public String toString() {
        return String.join(".", steps);
    }
}
