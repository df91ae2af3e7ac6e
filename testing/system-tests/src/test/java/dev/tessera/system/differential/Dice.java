package dev.tessera.system.differential;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded choices. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        // Neighbouring seeds would otherwise begin alike.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    <T> List<T> shuffled(Collection<T> choices) {
        List<T> all = new ArrayList<>(choices);
        Collections.shuffle(all, random);
        return all;
    }

    /** Different ones, as far as there are so many. */
    <T> List<T> some(Collection<T> choices, int least, int most) {
        return new ArrayList<>(shuffled(choices).subList(0, Math.min(choices.size(), between(least, most))));
    }

    <T> List<T> repeat(int least, int most, Supplier<T> maker) {
        return Stream.generate(maker).limit(between(least, most)).collect(Collectors.toCollection(ArrayList::new));
    }
}
