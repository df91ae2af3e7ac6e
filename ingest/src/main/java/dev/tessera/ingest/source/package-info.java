/** Opens the batch source of any table, to list, sample and read it. */
package dev.tessera.ingest.source;
