/** A skewed dashboard workload, and the trial that tunes a cube for it. */
package dev.tessera.bench.tuning;
