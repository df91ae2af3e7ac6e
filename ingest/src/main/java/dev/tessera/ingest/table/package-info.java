/** What each kind of batch source has to offer, and the pruning of partitions. */
package dev.tessera.ingest.table;
