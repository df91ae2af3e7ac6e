package dev.tessera.store.cache;

/** A block of a blob, which is known by 128 bits of its key's hash. */
record BlockId(long high, long low, int number) {}
