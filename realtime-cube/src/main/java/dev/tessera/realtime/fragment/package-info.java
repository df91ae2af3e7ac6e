/** Folds a stream's many small deltas into a few fragments, in memory and in RocksDB. */
package dev.tessera.realtime.fragment;
