/** Immutable blobs by key, and the store that keeps them in a local folder. */
package dev.tessera.store.blob;
