/** The durable log and snapshots of global dictionaries. */
package dev.tessera.store.dictionary;
