/** {@code tessera init}: drafts a cube file from a sample of a source. */
package dev.tessera.ingest.draft;
