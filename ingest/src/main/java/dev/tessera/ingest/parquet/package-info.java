/** Reads Parquet files, a page of each column at a time. */
package dev.tessera.ingest.parquet;
