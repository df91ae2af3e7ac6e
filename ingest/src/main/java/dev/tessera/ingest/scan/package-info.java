/** Reads batch sources for queries. */
package dev.tessera.ingest.scan;
