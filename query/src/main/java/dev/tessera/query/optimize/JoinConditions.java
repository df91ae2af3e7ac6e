package dev.tessera.query.optimize;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.HashJoin.Kind;
import dev.tessera.query.plan.Columns;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A region's conditions by the inputs that they read. A set of inputs is a {@code long} with a bit for each. Values that
 * equalities tie together form a class, any two members of which can be a join's key: after {@code a.x = b.x AND b.x = c.x},
 * {@code a} can be joined to {@code c} first.
 */
final class JoinConditions {
    /** An expression, and the inputs that it reads. */
    record Term(Expr value, long inputs) {
        boolean within(long set) {
            return (inputs & ~set) == 0;
        }
    }

    private final JoinRegion region;
    private final Map<Column, Long> owners = new HashMap<>();
    private final List<List<Term>> classes = new ArrayList<>();
    private final List<Term> others = new ArrayList<>();
    private final long[] required;
    private long inner;

    JoinConditions(JoinRegion region) {
        this.region = region;
        this.required = new long[region.inputs().size()];
        for (int place = 0; place < required.length; place++) {
            JoinRegion.Input input = region.inputs().get(place);
            for (Column column : Columns.concat(input.node().columns(), input.columns())) {
                owners.put(column, 1L << place);
            }
            inner |= input.kind() == Kind.INNER ? 1L << place : 0;
        }
        Arrays.setAll(
                required,
                place -> term(Exprs.and(region.inputs().get(place).on())).inputs() & ~(1L << place));
        for (Expr condition : region.conditions()) {
            List<Term> sides =
                    Op.arguments(condition, Op.EQUAL).stream().map(this::term).toList();
            if (sides.isEmpty()
                    || !sides.stream().allMatch(side -> isInner(side.inputs()))
                    || !tie(sides.get(0), sides.get(1))) {
                long read = term(condition).inputs();
                others.add(new Term(condition, read == 0 ? 1 : read));
            }
        }
    }

    /** Each has at most one member of an input. */
    List<List<Term>> classes() {
        return classes;
    }

    /** The conditions that no class stands for. */
    List<Term> others() {
        return others;
    }

    /** Whether a set is one inner input. */
    boolean isInner(long set) {
        return Long.bitCount(set) == 1 && (set & inner) != 0;
    }

    /** How a set is joined to the left of it. An input that is not inner is joined by itself. */
    Kind kind(long right) {
        return (right & inner) != 0 ? Kind.INNER : input(right).kind();
    }

    JoinRegion.Input input(long single) {
        return region.inputs().get(Long.numberOfTrailingZeros(single));
    }

    /** The inputs that the join of one that is not inner reads. */
    long readBy(long single) {
        return single | required[Long.numberOfTrailingZeros(single)];
    }

    boolean canJoin(long left, long right) {
        return (left & inner) != 0
                && ((right & inner) != 0 || (required[Long.numberOfTrailingZeros(right)] & ~left) == 0);
    }

    /** Whether joining two sets is more than a cross product. */
    boolean connects(long left, long right) {
        if (kind(right) != Kind.INNER) {
            return true;
        }
        for (List<Term> members : classes) {
            if (member(members, left) != null && member(members, right) != null) {
                return true;
            }
        }
        return !between(left, right).isEmpty();
    }

    /** The other conditions that can be applied once two sets are joined, and no earlier. */
    List<Expr> between(long left, long right) {
        List<Expr> ready = new ArrayList<>();
        for (Term other : others) {
            if (other.within(left | right) && !other.within(left) && !(other.within(right) && (right & inner) != 0)) {
                ready.add(other.value());
            }
        }
        return ready;
    }

    /** The conditions to apply to an input before any join. */
    List<Expr> filters(long single) {
        return others.stream()
                .filter(other -> isInner(single) && other.within(single))
                .map(Term::value)
                .toList();
    }

    static @Nullable Term member(List<Term> members, long set) {
        for (Term member : members) {
            if (member.within(set)) {
                return member;
            }
        }
        return null;
    }

    Term term(Expr value) {
        long inputs = 0;
        for (Column column : value.columns()) {
            inputs |= requireNonNull(owners.get(column), column.name());
        }
        return new Term(value, inputs);
    }

    /** Makes one class of two values' classes, unless that would have two members of one input. */
    private boolean tie(Term one, Term other) {
        List<List<Term>> old = classes.stream()
                .filter(members -> members.contains(one) || members.contains(other))
                .toList();
        Set<Term> members = new LinkedHashSet<>(List.of(one, other));
        old.forEach(members::addAll);
        if (one.equals(other) || members.stream().map(Term::inputs).distinct().count() < members.size()) {
            return false;
        }
        classes.removeAll(old);
        classes.add(List.copyOf(members));
        return true;
    }
}
