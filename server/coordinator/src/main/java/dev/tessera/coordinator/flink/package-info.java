/** Submits jobs to Flink, embedded or on a cluster, and follows them. */
package dev.tessera.coordinator.flink;
