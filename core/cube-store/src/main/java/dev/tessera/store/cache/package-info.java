/** Caches blocks of remote blobs on local disk. */
package dev.tessera.store.cache;
