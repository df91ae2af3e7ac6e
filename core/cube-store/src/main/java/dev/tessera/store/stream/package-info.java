/** The catalog's tables for streams: state, offsets, totals and rejects. */
package dev.tessera.store.stream;
