/** A server's stores, local and remote, as one. */
package dev.tessera.store.backends;
