/** The catalog in SQLite or PostgreSQL: cubes, segments, and the one transaction that makes data visible. */
package dev.tessera.store.catalog;
