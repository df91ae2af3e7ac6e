package dev.tessera.store.dictionary;

/**
 * A global dictionary, as the catalog lists it.
 *
 * @param id differs between a dictionary and one made later under the same name
 * @param incarnation differs then too, and after a restore; ids are comparable only within one. Never 0.
 */
public record Dictionary(long id, long incarnation, int shards) {}
