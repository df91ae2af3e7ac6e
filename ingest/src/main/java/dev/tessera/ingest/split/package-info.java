/** A source's files, the splits that tasks read, and their readers. */
package dev.tessera.ingest.split;
