/** Reads a Hive view as a table. */
package dev.tessera.ingest.view;
