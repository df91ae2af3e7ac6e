/** Decodes JSON records straight into columns. */
package dev.tessera.ingest.json;
