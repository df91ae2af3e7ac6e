package dev.tessera.query.match;

import com.google.common.collect.Sets;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Measure;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Rejections;
import dev.tessera.query.scan.PlannedScan;
import dev.tessera.query.scan.SegmentSelection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One layout of one cube, its aggregates or its detail rows, that may answer a star. It is matched once for a statement, and
 * again for an execution in which:
 *
 * <ul>
 *   <li>a parameter may equal a constant of the cube: {@code WHERE size = ?} fits a cube {@code where: size = 1} only for 1;
 *   <li>a join that the match took to be complete has rows with no partner in the range that is read;
 *   <li>a segment in that range was built before a field that the match uses was added.
 * </ul>
 */
final class CubeCandidate {
    private final Star star;
    private final Layout layout;
    private final JoinInputs inputs;
    private final LayoutMatcher.@Nullable Match match;
    private final Rejections whyNoMatch = new Rejections();

    /** A match, and the scan that gives its cells in one execution. */
    record Proven(PlanNode plan, PlannedScan planned, String cube) {}

    CubeCandidate(Star star, Layout layout, JoinInputs inputs) {
        this.star = star;
        this.layout = layout;
        this.inputs = inputs;
        this.match = new LayoutMatcher(star, layout, inputs, Map.of()).match(UnaryOperator.identity(), whyNoMatch);
    }

    /** Null unless the segments to read give the answer. */
    @Nullable
    Proven prove(PlanChooser chooser, Rejections rejections) {
        if (match == null && !dependsOnValues()) {
            rejections.add(whyNoMatch);
            return null;
        }
        Map<String, String> misses = new HashMap<>();
        Layout usable = layout;
        SegmentSelection stale = null;
        for (LayoutMatcher.Match current = match; ; current = null) {
            if (current == null) {
                current = new LayoutMatcher(star, usable, inputs, misses)
                        .match(chooser.execution()::bind, stale == null ? rejections : new Rejections());
            }
            if (current == null) {
                if (stale != null) {
                    rejections.add(stale.staleReason());
                }
                return null;
            }
            SegmentSelection selection = chooser.scans().select(current.scan(), chooser.execution(), rejections);
            if (selection == null) {
                return null;
            }
            Map<String, String> missed = selection.misses();
            Set<String> lacking = missed.isEmpty() ? selection.lacking() : Set.of();
            if (missed.isEmpty() && lacking.isEmpty()) {
                PlannedScan planned =
                        chooser.scans().plan(selection, star.relation().cubes(), rejections);
                return planned == null
                        ? null
                        : new Proven(
                                current.plan(), planned, star.cube().model().name());
            }
            if (lacking.contains(Measure.ROW_COUNT.fingerprint())) {
                rejections.add(selection.staleReason());
                return null;
            }
            // What answered before a field was added must answer still, so try again without it.
            stale = stale == null && missed.isEmpty() ? selection : stale;
            usable = usable.retaining(Sets.difference(usable.fingerprints(), lacking));
            misses.putAll(missed);
        }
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
