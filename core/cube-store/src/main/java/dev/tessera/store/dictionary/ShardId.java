package dev.tessera.store.dictionary;

/** One hash shard of a dictionary. */
public record ShardId(long dictionary, int number) {}
