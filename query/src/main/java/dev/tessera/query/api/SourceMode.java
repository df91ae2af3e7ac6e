package dev.tessera.query.api;

/** When a query reads the sources of its tables. */
public enum SourceMode {
    /** For what stored data cannot answer. */
    AUTO,
    /** Never; what stored data cannot answer is refused. */
    OFF,
    /** Always; no cube is used. */
    ONLY
}
