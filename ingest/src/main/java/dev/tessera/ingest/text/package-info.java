/** Reads text files by line: decompression, encodings and Hive's delimited format. */
package dev.tessera.ingest.text;
