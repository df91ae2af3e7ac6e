package dev.tessera.query.verify;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What came of comparing some periods of a cube with its sources. Times are as users type them.
 *
 * @param periods how many were compared
 * @param changing those that were left out because their data changed meanwhile, as a running stream's does
 * @param next where the periods begin that are still to be compared; null if there are none
 */
public record Verification(
        int periods,
        List<Difference> differences,
        List<String> changing,
        @Nullable String next) {
    /**
     * A period whose stored data is not what its source gives.
     *
     * @param cuboids those that differ, each by its dimensions
     * @param measures those that differ in any of them; all do if the cells are not the same
     */
    public record Difference(
            String period, long storedRows, long sourceRows, List<String> cuboids, List<String> measures) {}
}
