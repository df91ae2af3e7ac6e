package dev.tessera.ingest.format;

import com.google.common.base.CharMatcher;
import dev.tessera.ingest.row.SourceColumn;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Names the columns of a table after its source's fields. SQL cannot tell s from S, so the later one becomes S_2. */
public final class UniqueNames {
    /** SQL allows 128, and a draft adds to some names. */
    private static final int MAX_LENGTH = 120;

    private final Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> folded = new HashSet<>();
    private final Map<List<String>, String> names = new HashMap<>();

    /** A field whose own name will do has the first right to it. */
    public UniqueNames(List<List<String>> paths) {
        for (List<String> path : paths) {
            if (path.equals(List.of(tidy(path))) && take(path.get(0))) {
                names.put(path, path.get(0));
            }
        }
    }

    public String of(List<String> path) {
        return names.computeIfAbsent(path, unused -> unique(tidy(path)));
    }

    /** This name if it is free, or else with a number. */
    public String unique(String wanted) {
        String name = wanted;
        for (int repeat = 2; !take(name); repeat++) {
            name = wanted + "_" + repeat;
        }
        return name;
    }

    /** Names are compared both ways, which differ for letters such as the Turkish İ. */
    private boolean take(String name) {
        return folded.add(SourceColumn.fold(name)) && taken.add(name);
    }

    private static String tidy(List<String> path) {
        String whole = Normalizer.normalize(String.join("_", path), Normalizer.Form.NFC);
        int end = whole.offsetByCodePoints(0, whole.codePointCount(0, Math.min(whole.length(), MAX_LENGTH)));
        String name = CharMatcher.whitespace()
                .or(CharMatcher.javaIsoControl())
                .trimAndCollapseFrom(whole.substring(0, end), ' ');
        return name.isEmpty() ? "column" : name;
    }
}
