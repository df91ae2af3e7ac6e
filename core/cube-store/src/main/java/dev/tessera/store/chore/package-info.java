/** Repeats background work, and reports when it fails. */
package dev.tessera.store.chore;
