/** Converts what a source holds into the types of a cube's columns, by the same rules for every format. */
package dev.tessera.ingest.convert;
