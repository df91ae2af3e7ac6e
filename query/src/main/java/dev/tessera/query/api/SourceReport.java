package dev.tessera.query.api;

import dev.tessera.core.source.SourceRequest;

/**
 * What one scan read of a source. It holds no data, so it can be kept.
 *
 * @param signature that of its listing
 */
public record SourceReport(SourceRequest request, String signature) {}
