package dev.tessera.query.match;

import static java.util.Objects.requireNonNull;

import dev.tessera.query.exec.Constants;
import dev.tessera.query.exec.CubeScan;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.Sort;
import dev.tessera.query.exec.Window;
import dev.tessera.query.plan.Rejections;
import dev.tessera.query.plan.WindowCall;
import dev.tessera.query.scan.StoredScans;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finishes a statement's cached plan for one execution, by making every {@link Choice} in it. No row is read and no operator
 * is made until the plan is finished, so running it and EXPLAIN see the same plan.
 */
public final class PlanChooser {
    private final Execution execution;
    private final StoredScans scans;
    private final Map<String, Set<String>> snapshotOwners = new HashMap<>();

    private PlanChooser(Execution execution, StoredScans scans) {
        this.execution = execution;
        this.scans = scans;
    }

    /** Refuses, with the reasons of all cubes, if no stored data gives the answer. */
    public static PlanNode finish(PlanNode cached, Execution execution, StoredScans scans) {
        Rejections rejections = new Rejections();
        PlanNode plan = new PlanChooser(execution, scans).finish(cached, null, rejections);
        if (plan == null) {
            throw rejections.refusal();
        }
        return plan;
    }

    /** In a {@link LayoutMatcher.Match}, the scan takes the place of {@link LayoutMatcher.Cells}. */
    @Nullable
    PlanNode finish(PlanNode node, @Nullable CubeScan scan, Rejections rejections) {
        if (node instanceof LayoutMatcher.Cells) {
            return requireNonNull(scan);
        } else if (node instanceof Choice choice) {
            return choice.choose(this, rejections);
        } else if (node instanceof Sort sort
                && Long.valueOf(0).equals(execution.constant(sort.page().limit()))) {
            // Tools ask for a table's columns with LIMIT 0, which has an answer even if no cube stores those columns.
            return new Constants(List.of(), sort.columns());
        } else if (node instanceof Window window && window.call().function() instanceof WindowCall.Reduced reduced) {
            Rejections own = new Rejections();
            PlanNode plan = overInputs(node, scan, own);
            if (plan == null) {
                rejections.add((own.needs().isEmpty() ? "" : advice(reduced)) + own.message(), own.needs());
            }
            return plan;
        }
        return overInputs(node, scan, rejections);
    }

    Execution execution() {
        return execution;
    }

    StoredScans scans() {
        return scans;
    }

    /** From now on, a lookup table is read only from the snapshots of cubes named this way. */
    void pinSnapshot(String table, String cubeId) {
        snapshotOwners
                .computeIfAbsent(table.toLowerCase(Locale.ROOT), pinned -> new HashSet<>())
                .add(cubeId);
    }

    boolean mayReadSnapshot(String table, String cubeId) {
        return snapshotOwners
                .getOrDefault(table.toLowerCase(Locale.ROOT), Set.of(cubeId))
                .contains(cubeId);
    }

    private @Nullable PlanNode overInputs(PlanNode node, @Nullable CubeScan scan, Rejections rejections) {
        List<PlanNode> inputs = node.inputs();
        PlanNode[] finished = new PlanNode[inputs.size()];
        for (int index = 0; index < finished.length; index++) {
            PlanNode input = finish(inputs.get(index), scan, rejections);
            if (input == null) {
                return null;
            }
            finished[index] = input;
        }
        return node.withInputs(List.of(finished));
    }

    private static String advice(WindowCall.Reduced function) {
        return function.reduction() == WindowCall.Reduction.STRING_AGG
                ? "STRING_AGG needs every value, as a dimension or in `detail`. "
                : "An exact percentile needs every value, as a dimension or in `detail`; APPROX_PERCENTILE needs only a measure. ";
    }
}
