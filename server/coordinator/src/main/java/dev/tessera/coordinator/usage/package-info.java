/** Counts which dimensions the queries of each cube ask for. */
package dev.tessera.coordinator.usage;
