/** The catalog's tables for several servers: who runs, who coordinates, and the journal of changes. */
package dev.tessera.store.cluster;
