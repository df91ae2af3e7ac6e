/** Snapshots of lookup tables, indexed for joins. */
package dev.tessera.ingest.lookup;
