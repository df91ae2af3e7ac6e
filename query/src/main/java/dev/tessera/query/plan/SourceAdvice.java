package dev.tessera.query.plan;

import java.util.List;

/**
 * Why stored data did not answer, and what would make it.
 *
 * @param needs the fields that the text names
 */
public record SourceAdvice(String text, List<Refusal.Need> needs) {}
