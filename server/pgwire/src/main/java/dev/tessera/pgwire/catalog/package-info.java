/** {@code pg_catalog} and {@code information_schema}, which drivers and BI tools read to find tables. */
package dev.tessera.pgwire.catalog;
