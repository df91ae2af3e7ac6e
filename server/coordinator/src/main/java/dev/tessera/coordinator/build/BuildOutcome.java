package dev.tessera.coordinator.build;

import dev.tessera.batch.Reconciliation;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.TimeRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What became of the periods of one pass over the source, and the words for it. Safe for many threads. */
final class BuildOutcome {
    private static final int MAX_NAMED = 10;

    private final List<Reconciliation> published = new ArrayList<>();
    private final List<Reconciliation> heldBack = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final List<TimeRange> changed = new ArrayList<>();
    private String otherwise = "Nothing is left to build.";

    synchronized void published(List<Reconciliation> periods) {
        published.addAll(periods);
    }

    synchronized void heldBack(List<Reconciliation> periods) {
        heldBack.addAll(periods);
    }

    /** Their files changed while they were read, so they were not published. */
    synchronized void changed(List<TimeRange> periods) {
        changed.addAll(periods);
    }

    synchronized List<TimeRange> changed() {
        return List.copyOf(changed);
    }

    synchronized void read(List<TimeRange> ranges) {
        otherwise = "Nothing was built: the source has no rows for " + TimeRange.describe(ranges) + ".";
    }

    /** The source has no such thing, a partition or a row, for these times. */
    synchronized void notLanded(List<TimeRange> ranges, String thing) {
        problems.add("Not built, because the source has no " + thing + " for " + TimeRange.describe(ranges)
                + ". Build that once it has landed.");
    }

    synchronized void beingWritten(List<TimeRange> ranges, String path) {
        problems.add("Not built, because the files for " + TimeRange.describe(ranges) + " are still being written: "
                + path + ". Build that once the writer has finished, or remove what it left behind.");
    }

    /** Built periods that are older than all that the source has now. */
    synchronized void dropped(List<TimeRange> periods) {
        TimeRange span = periods.stream().reduce(TimeRange::span).orElseThrow();
        problems.add("The source no longer has rows for " + TimeRange.describe(periods)
                + ", so the cube has kept its own. To go on keeping them, build with --from "
                + TimeRange.text(span.to()) + ".");
    }

    synchronized boolean failed() {
        return !heldBack.isEmpty() || !problems.isEmpty();
    }

    /** What was published, and why anything else was not. */
    synchronized String summary() {
        if (!failed()) {
            return published.isEmpty() && changed.isEmpty() ? otherwise : whatWasPublished();
        }
        List<String> lines = new ArrayList<>(problems);
        if (!heldBack.isEmpty()) {
            lines.add("Held back, because the source has fewer rows than it would replace and may be half loaded:"
                    + heldBack.stream()
                            .sorted(Comparator.comparing(Reconciliation::period))
                            .limit(MAX_NAMED)
                            .map(held -> "\n  " + describe(held))
                            .collect(Collectors.joining())
                    + (heldBack.size() > MAX_NAMED
                            ? "\n  and " + (heldBack.size() - MAX_NAMED) + " more periods"
                            : ""));
        }
        lines.add(whatWasPublished() + " If the source is right, build again with --force.");
        return String.join("\n", lines);
    }

    /** The summary and some more sentences; as a failure, if a period that was asked for is not published. */
    synchronized String summaryOrFail(List<String> more) {
        String text = summary() + more.stream().map(sentence -> " " + sentence).collect(Collectors.joining());
        if (failed()) {
            throw new TesseraException(ErrorCode.CONFLICT, text);
        }
        return text;
    }

    static String describe(Reconciliation period) {
        return period.period() + ": " + period.builtRows() + " rows"
                + (period.replacedRows() == 0 ? "" : " in place of " + period.replacedRows());
    }

    private String whatWasPublished() {
        return published.isEmpty()
                ? "Nothing was published."
                : String.format(
                        Locale.ROOT,
                        "Built %s: %,d rows in %d %s.",
                        TimeRange.describe(
                                published.stream().map(Reconciliation::period).toList()),
                        published.stream().mapToLong(Reconciliation::builtRows).sum(),
                        published.size(),
                        published.size() == 1 ? "period" : "periods");
    }
}
