/** Asks a Hive Metastore where a table's files are and how to read them. */
package dev.tessera.ingest.hive;
