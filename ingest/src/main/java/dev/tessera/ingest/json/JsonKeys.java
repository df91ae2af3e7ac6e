package dev.tessera.ingest.json;

import java.io.Serializable;

/**
 * How the keys of records are read, where a Hive table has its own rules.
 *
 * @param exactCase whether a key in another letter case is another key
 * @param dotsAsUnderscores whether the key {@code a.b} is the field {@code a_b}
 */
public record JsonKeys(boolean exactCase, boolean dotsAsUnderscores) implements Serializable {
    public static final JsonKeys USUAL = new JsonKeys(false, false);

    public String fieldOf(String key) {
        return dotsAsUnderscores ? key.replace('.', '_') : key;
    }
}
