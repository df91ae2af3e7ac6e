package dev.tessera.ingest.json;

import java.io.Serializable;
import java.util.Map;

/**
 * How the keys of records are read, where a Hive table has its own rules.
 *
 * @param exactCase whether a key in another letter case is another key
 * @param dotsAsUnderscores whether the key {@code a.b} is the field {@code a_b}
 * @param aliases the fields that some keys stand for, outside any nested object
 */
public record JsonKeys(boolean exactCase, boolean dotsAsUnderscores, Map<String, String> aliases)
        implements Serializable {
    public static final JsonKeys USUAL = new JsonKeys(false, false, Map.of());

    public String fieldOf(String key) {
        return dotsAsUnderscores ? key.replace('.', '_') : key;
    }
}
