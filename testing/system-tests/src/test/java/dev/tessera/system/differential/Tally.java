package dev.tessera.system.differential;

import dev.tessera.system.harness.ResultRows;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What came of the queries. */
final class Tally {
    private static final int FAULTS_SHOWN = 20;

    enum Outcome {
        RIGHT_FROM_STORED_DATA,
        RIGHT_FROM_BOTH,
        RIGHT_FROM_SOURCES,
        REFUSED,

        WRONG,
        FAILED_IN_DUCKDB
    }

    private final Map<Outcome, Integer> counts = new EnumMap<>(Outcome.class);
    private final List<String> faults = new ArrayList<>();
    private int withRows;

    synchronized void add(Outcome outcome) {
        counts.merge(outcome, 1, Integer::sum);
    }

    synchronized void addFault(Outcome outcome, String report) {
        add(outcome);
        System.out.println(outcome + ": " + report);
        if (faults.size() < FAULTS_SHOWN) {
            faults.add(report);
        }
    }

    synchronized void addRight(Outcome outcome, ResultRows answer) {
        add(outcome);
        withRows += answer.rows().isEmpty() ? 0 : 1;
    }

    int total() {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    int answersWithRows() {
        return withRows;
    }

    List<String> faults() {
        return faults;
    }

    @Override
    public String toString() {
        return total() + " queries, " + withRows + " with rows: "
                + Stream.of(Outcome.values())
                        .map(outcome -> counts.getOrDefault(outcome, 0) + " "
                                + outcome.name().toLowerCase(Locale.ROOT).replace('_', ' '))
                        .collect(Collectors.joining(", "));
    }
}
