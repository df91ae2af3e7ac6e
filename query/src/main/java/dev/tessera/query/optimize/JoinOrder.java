package dev.tessera.query.optimize;

import com.google.common.collect.Lists;
import dev.tessera.query.exec.HashJoin;
import dev.tessera.query.exec.HashJoin.Kind;
import dev.tessera.query.exec.HashJoin.Side;
import dev.tessera.query.optimize.JoinConditions.Term;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cheapest tree of joins for a region, and the side of each to index. For few inputs it tries all trees without
 * cross products. Otherwise it joins whichever two trees give the fewest rows, until one is left.
 */
final class JoinOrder {
    private static final int MAX_INPUTS_FOR_ALL_TREES = 10;
    private static final double INDEXING_COST = 3;
    private static final double COST_PER_INDEXED_BYTE = 0.1;
    private static final double KEY_FILTER_COST = 0.1;

    /** Lookups slow down as a table outgrows the processor's caches. */
    private static final double CACHED_ROWS = 1 << 15;

    private final JoinConditions conditions;
    private final JoinSizes sizes;
    private final List<Tree> leaves = new ArrayList<>();

    /**
     * An input, or a join of two trees. One input's rows stream through all of a tree's joins. A later join that passes its
     * keys down to that input saves the work on the rows that they rule out.
     *
     * @param streamed that input
     * @param streaming the cost of the work on its rows
     * @param fixed the rest of the cost
     */
    record Tree(
            long inputs,
            @Nullable Tree left,
            @Nullable Tree right,
            Side build,
            long streamed,
            double streaming,
            double fixed,
            int bytes) {
        double cost() {
            return streaming + fixed;
        }
    }

    JoinOrder(JoinConditions conditions, JoinSizes sizes, List<Estimate> inputs) {
        this.conditions = conditions;
        this.sizes = sizes;
        for (Estimate input : inputs) {
            long single = 1L << leaves.size();
            leaves.add(new Tree(single, null, null, Side.RIGHT, single, input.work(), 0, input.bytes()));
        }
    }

    Tree best() {
        Tree best = leaves.size() <= MAX_INPUTS_FOR_ALL_TREES ? ofAllTrees() : null;
        return best == null ? greedily() : best;
    }

    private @Nullable Tree ofAllTrees() {
        @Nullable Tree[] best = new Tree[1 << leaves.size()];
        leaves.forEach(leaf -> best[(int) leaf.inputs()] = leaf);
        for (int set = 1; set < best.length; set++) {
            for (int part = (set - 1) & set; part > 0; part = (part - 1) & set) {
                Tree left = best[part];
                Tree right = best[set - part];
                if (left != null
                        && right != null
                        && conditions.canJoin(part, set - part)
                        && conditions.connects(part, set - part)) {
                    best[set] = cheaper(best[set], join(left, right));
                }
            }
        }
        return best[best.length - 1];
    }

    private Tree greedily() {
        List<Tree> trees = new ArrayList<>(leaves);
        Comparator<List<Tree>> order = Comparator.comparing((List<Tree> pair) ->
                        !conditions.connects(pair.get(0).inputs(), pair.get(1).inputs()))
                .thenComparingDouble(
                        pair -> sizes.rows(pair.get(0).inputs() | pair.get(1).inputs()));
        while (trees.size() > 1) {
            List<Tree> next = Lists.cartesianProduct(trees, trees).stream()
                    .filter(pair -> pair.get(0).inputs() != pair.get(1).inputs()
                            && conditions.canJoin(
                                    pair.get(0).inputs(), pair.get(1).inputs()))
                    .min(order)
                    .orElseThrow();
            Tree joined = cheaper(join(next.get(0), next.get(1)), join(next.get(0), next.get(1), Side.LEFT));
            trees.removeIf(tree -> (tree.inputs() & joined.inputs()) != 0);
            trees.add(joined);
        }
        return trees.get(0);
    }

    /** An inner join comes up with its sides swapped as well, so its right side is always the indexed one. */
    private Tree join(Tree left, Tree right) {
        Tree usual = join(left, right, Side.RIGHT);
        return conditions.kind(right.inputs()) == Kind.INNER ? usual : cheaper(usual, join(left, right, Side.LEFT));
    }

    private Tree join(Tree left, Tree right, Side side) {
        Kind kind = conditions.kind(right.inputs());
        Tree build = side == Side.LEFT ? left : right;
        Tree probe = side == Side.LEFT ? right : left;
        double built = sizes.rows(build.inputs());
        double probed = sizes.rows(probe.inputs());
        double pairs = sizes.pairs(left.inputs(), right.inputs());
        long keyed = keyed(left.inputs(), right.inputs());
        double passing = kind.keeps(side.other()) || (keyed & probe.inputs()) == 0 ? 1 : Math.min(1, pairs / probed);
        double lookups = keyed == 0 ? probed * built : probed * passing * (1 + Math.log1p(built / CACHED_ROWS));
        double before = probe.streaming() * ((keyed & probe.streamed()) == 0 ? 1 : passing);
        double streaming = before + lookups + probed * KEY_FILTER_COST + (kind.pairs() ? pairs : 0);
        double fixed = probe.fixed() + build.cost() + built * (INDEXING_COST + build.bytes() * COST_PER_INDEXED_BYTE);
        int bytes = left.bytes() + (kind.pairs() ? right.bytes() : 0);
        return new Tree(left.inputs() | right.inputs(), left, right, side, probe.streamed(), streaming, fixed, bytes);
    }

    /** The inputs that have a key of the join of two sets. */
    private long keyed(long left, long right) {
        long keyed = 0;
        if (conditions.kind(right) != Kind.INNER) {
            return conditions.readBy(right);
        }
        for (List<Term> members : conditions.classes()) {
            if (JoinConditions.member(members, left) != null && JoinConditions.member(members, right) != null) {
                for (Term member : members) {
                    keyed |= member.inputs();
                }
            }
        }
        // Equalities outside the classes are keys too, but filter no scan.
        return keyed == 0 && conditions.between(left, right).stream().anyMatch(HashJoin::isEquality)
                ? Long.MIN_VALUE
                : keyed;
    }

    private static Tree cheaper(@Nullable Tree one, Tree other) {
        return one == null || other.cost() < one.cost() ? other : one;
    }
}
