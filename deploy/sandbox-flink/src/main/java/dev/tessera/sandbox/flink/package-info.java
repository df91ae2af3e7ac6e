/** A standalone Flink cluster for trials and tests. */
package dev.tessera.sandbox.flink;
