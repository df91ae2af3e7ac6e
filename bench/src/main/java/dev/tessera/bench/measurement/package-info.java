/** The measurements that {@code bench/run} offers, and the servers that they start. */
package dev.tessera.bench.measurement;
