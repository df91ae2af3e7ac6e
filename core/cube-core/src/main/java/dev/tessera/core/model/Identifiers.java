package dev.tessera.core.model;

import java.util.Locale;
import java.util.Set;

/** How names are spelled in SQL. */
public final class Identifiers {
    private static final Set<String> RESERVED = Set.of(("all and any array as asc between both by case cast collate"
                    + " create cross cube current current_date current_timestamp default desc distinct else end except"
                    + " exists false fetch filter for from full group having in inner intersect interval into is join"
                    + " lateral leading left like limit localtimestamp natural not null offset on or order outer over"
                    + " partition right rollup row select some table then trailing true union unique user using values"
                    + " when where window with asof delete describe drop explain grouping insert minus next qualify"
                    + " range rows set update")
            .split(" "));

    private Identifiers() {}

    /** A name, in quotes if it needs them. */
    public static String quoted(String name) {
        return name.matches("[A-Za-z_]\\w*") && !isReserved(name) ? name : '"' + name.replace("\"", "\"\"") + '"';
    }

    public static boolean isReserved(String word) {
        return RESERVED.contains(word.toLowerCase(Locale.ROOT));
    }
}
