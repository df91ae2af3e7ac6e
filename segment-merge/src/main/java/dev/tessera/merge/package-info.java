/** Maintains segments: seals deltas, merges, rolls back, expires, and collects unused files. */
package dev.tessera.merge;
