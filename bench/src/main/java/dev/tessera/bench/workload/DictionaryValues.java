package dev.tessera.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Distinct user ids such as {@code u3735928559}, in no order. Each is computed from its index, so none need be kept. */
public record DictionaryValues(int count) {
    public static final int BYTES = 11;
    /** How often each engine looks all values up. */
    public static final int LOOKUP_PASSES = 3;

    /** A prime above any count. */
    private static final long STRIDE = 2_654_435_761L;

    /** Every index once, in another order, as the position goes from 0 to the count. */
    public int shuffled(int position) {
        return (int) (position * STRIDE % count);
    }

    public void write(int index, byte[] target, int at) {
        long number = Scramble.of(index);
        target[at] = 'u';
        for (int digit = BYTES - 1; digit > 0; digit--, number /= 10) {
            target[at + digit] = (byte) ('0' + number % 10);
        }
    }

    public String text(int index) {
        byte[] bytes = new byte[BYTES];
        write(index, bytes, 0);
        return new String(bytes, UTF_8);
    }
}
