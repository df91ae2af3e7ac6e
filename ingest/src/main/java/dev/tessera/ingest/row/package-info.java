/** Which columns to read from a source, and the records that could not be read. */
package dev.tessera.ingest.row;
