package dev.tessera.query.plan;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.sql.expr.ExprSql;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Why ways to answer a query were passed over. Whatever finds that it cannot answer adds its reason, and returns null. */
public final class Rejections {
    private final Set<String> reasons = new LinkedHashSet<>();
    private final Set<Refusal.Need> needs = new LinkedHashSet<>();

    public void add(String reason) {
        reasons.add(reason);
    }

    /** With the fields that would have helped. */
    public void add(String reason, Collection<Refusal.Need> lacked) {
        reasons.add(reason);
        needs.addAll(lacked);
    }

    /** Adds all of another's reasons as one. */
    public void add(Rejections other) {
        add(other.message(), other.needs);
    }

    public List<String> reasons() {
        return List.copyOf(reasons);
    }

    public Set<Refusal.Need> needs() {
        return Collections.unmodifiableSet(needs);
    }

    public String message() {
        return String.join(" ", reasons);
    }

    public SourceAdvice advice() {
        return new SourceAdvice(message(), List.copyOf(needs));
    }

    /** For when no way is left. */
    public Refusal refusal() {
        return new Refusal(message(), needs);
    }

    public static String finerThanGrain(CubeModel model, String what) {
        TimeSpec time = requireNonNull(model.time());
        return "Cube " + model.name() + " keeps " + ExprSql.render(time.column()) + " to the " + time.grain()
                + ", and " + what + " cuts it finer. Use half-open ranges of whole " + time.grain()
                + "s or date_trunc, or add the column to `detail.columns`.";
    }
}
