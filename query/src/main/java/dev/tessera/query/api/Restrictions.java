package dev.tessera.query.api;

import java.util.Map;

/**
 * What one user's queries may see and return.
 *
 * @param rowFilters by cube name, a condition in SQL; if there is any, the project's other cubes do not exist for the user
 * @param maxRows a query that would return more fails
 */
public record Restrictions(Map<String, String> rowFilters, long maxRows) {
    public static final Restrictions NONE = new Restrictions(Map.of(), Long.MAX_VALUE);
}
