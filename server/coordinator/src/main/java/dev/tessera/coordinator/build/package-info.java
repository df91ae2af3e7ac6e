/** Decides what a build reads, has Flink run it, and publishes the periods that pass reconciliation. */
package dev.tessera.coordinator.build;
