/** Copies an installation out while it runs, and into an empty one. */
package dev.tessera.coordinator.backup;
