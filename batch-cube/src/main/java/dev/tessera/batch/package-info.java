/**
 * The Flink job that builds periods from a batch source, and the comparison of its result with what it would replace.
 */
package dev.tessera.batch;
