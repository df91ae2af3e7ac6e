package dev.tessera.query.api;

/**
 * How far one execution may read sources.
 *
 * @param anyColumn see {@link Restrictions#anyColumn}
 */
public record SourcePolicy(SourceMode mode, boolean anyColumn, long maxBytes) {}
