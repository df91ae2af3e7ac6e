package dev.tessera.query.match;

import dev.tessera.core.TesseraException;
import dev.tessera.query.plan.Refusal;
import dev.tessera.query.plan.Refusals;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Why cubes were passed over. */
final class Rejections {
    private final Set<String> sentences = new LinkedHashSet<>();
    private final Set<Refusal.Need> needs = new LinkedHashSet<>();

    void add(String sentence) {
        sentences.add(sentence);
    }

    /** Any failure but a refusal is thrown on. */
    void add(TesseraException failure) {
        sentences.add(Refusals.reason(failure));
        needs.addAll(Refusal.needsOf(failure));
    }

    Stream<String> stream() {
        return sentences.stream();
    }

    Refusal refusal() {
        return new Refusal(String.join(" ", sentences), needs);
    }
}
