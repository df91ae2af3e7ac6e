/** Runs merges, expiry and garbage collection, as jobs and in the background. */
package dev.tessera.coordinator.merge;
