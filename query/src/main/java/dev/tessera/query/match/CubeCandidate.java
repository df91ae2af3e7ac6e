package dev.tessera.query.match;

import com.google.common.collect.Sets;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Measure;
import dev.tessera.core.model.TimeRange;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.scan.CubeScan;
import dev.tessera.query.scan.Scanner;
import dev.tessera.query.scan.SegmentSelection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One layout of one cube as a way to answer a star. It is matched once, and again only when an execution has cause. */
final class CubeCandidate {
    private final Star star;
    private final Layout layout;
    private final Function<JoinGraph.Item, PlanNode> inputs;
    private LayoutMatcher.@Nullable Match match;
    private final Rejections refusal = new Rejections();

    /** A route whose data gives the answer. */
    record Open(CubeScan scan, UnaryOperator<PlanNode> above, double uncoveredMicros, long lackedRows, String cube) {
        /** Coverage first, then cost, unless that would tell of hidden rows. */
        static final Comparator<Open> BEST_FIRST = Comparator.comparingDouble(Open::uncoveredMicros)
                .thenComparingLong(Open::lackedRows)
                .thenComparingLong(
                        open -> open.scan().hidesRows() ? 0 : open.scan().rows());
    }

    CubeCandidate(Star star, Layout layout, Function<JoinGraph.Item, PlanNode> inputs) {
        this.star = star;
        this.layout = layout;
        this.inputs = inputs;
        try {
            this.match = new LayoutMatcher(star, layout, inputs, Map.of()).match(UnaryOperator.identity());
        } catch (TesseraException e) {
            refusal.add(e);
        }
    }

    /** Proves that the segments to read give the answer, or refuses. */
    Open open(Scanner scanner, Execution execution) {
        Map<String, String> misses = new HashMap<>();
        Layout usable = layout;
        LayoutMatcher.Match current = match;
        if (current == null && !dependsOnValues()) {
            throw refusal.refusal();
        }
        SegmentSelection stale = null;
        while (true) {
            if (current == null) {
                try {
                    current = new LayoutMatcher(star, usable, inputs, misses).match(execution::bind);
                } catch (TesseraException e) {
                    throw stale != null && e.code() == ErrorCode.REFUSED ? stale.stale() : e;
                }
            }
            SegmentSelection selection = scanner.select(current.scan(), execution);
            Map<String, String> missed = selection.misses();
            Set<String> lacking = missed.isEmpty() ? selection.lacking() : Set.of();
            if (missed.isEmpty() && lacking.isEmpty()) {
                return open(selection, current);
            }
            if (lacking.contains(Measure.ROW_COUNT.fingerprint())) {
                throw selection.stale();
            }
            // What answered before a field was added must answer still, so try again without it.
            stale = stale == null && missed.isEmpty() ? selection : stale;
            usable = usable.retaining(Sets.difference(usable.fingerprints(), lacking));
            misses.putAll(missed);
            current = null;
        }
    }

    private Open open(SegmentSelection selection, LayoutMatcher.Match current) {
        List<TimeRange> uncovered = selection.coveredOnlyBy(star.relation().cubes());
        double micros = 0;
        for (TimeRange range : uncovered) {
            micros += (double) range.to() - (double) range.from();
        }
        long lackedRows = selection.rowsOnlyIn(star.relation().cubes());
        return new Open(
                selection.scan(uncovered),
                current.above(),
                micros,
                lackedRows,
                star.cube().model().name());
    }

    /** Whether the cube's definition has constants, which a parameter may turn out to equal. */
    private boolean dependsOnValues() {
        return star.cube().model().where() != null
                || layout.dimensions().stream()
                        .anyMatch(field ->
                                (field.kind() == Dimension.Kind.PLAIN || field.kind() == Dimension.Kind.DERIVED)
                                        && field.expression() instanceof Expr.Call)
                || layout.measures().stream()
                        .flatMap(field -> field.arguments().stream())
                        .anyMatch(Expr.Call.class::isInstance);
    }
}
