/**
 * Answers SQL from cubes, exactly or not at all. A statement becomes a logical plan, is matched to cubes, and runs.
 */
package dev.tessera.query;
