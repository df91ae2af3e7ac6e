/** The data, cubes and queries of the benchmarks. */
package dev.tessera.bench.workload;
