package dev.tessera.sql.dialect;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Hints for mistyped names. */
public final class Suggestions {
    private static final int MAX_EDITS = 4;

    private Suggestions() {}

    /** A sentence, after a space, that offers the known name nearest to this one; nothing if none is near. */
    public static String nearest(String name, Collection<String> known) {
        String lower = name.toLowerCase(Locale.ROOT);
        DamerauLevenshteinDistance edits = new DamerauLevenshteinDistance(Math.min(MAX_EDITS, 1 + name.length() / 3));
        Function<String, Integer> distance = candidate -> edits.apply(lower, candidate.toLowerCase(Locale.ROOT));
        return known.stream()
                .filter(candidate -> distance.apply(candidate) >= 0)
                .min(Comparator.comparing(distance).thenComparing(Comparator.naturalOrder()))
                .map(candidate -> " Did you mean " + candidate + "?")
                .orElse("");
    }
}
