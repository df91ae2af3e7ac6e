package dev.tessera.core.timeline;

public enum Origin {
    STREAM,
    BATCH
}
