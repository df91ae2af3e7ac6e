/** Reads ORC files. */
package dev.tessera.ingest.orc;
