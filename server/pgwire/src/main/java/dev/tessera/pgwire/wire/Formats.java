package dev.tessera.pgwire.wire;

/** Which of some values are binary. With no flag all are text; one flag holds for all. */
public record Formats(boolean[] flags) {
    public static final Formats TEXT = new Formats(new boolean[0]);

    public boolean binary(int index) {
        return flags.length > 0 && flags[flags.length == 1 ? 0 : index];
    }

    public Formats checkCovers(int values) {
        if (flags.length > 1 && flags.length != values) {
            throw SqlState.PROTOCOL_VIOLATION.error(flags.length + " formats were given for " + values + " values");
        }
        return this;
    }
}
