/** Reads CSV files as people and spreadsheets save them. */
package dev.tessera.ingest.csv;
