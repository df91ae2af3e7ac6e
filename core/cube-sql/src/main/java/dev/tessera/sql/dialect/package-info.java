/** The SQL dialect of queries and cube files, on Calcite's parser and validator. */
package dev.tessera.sql.dialect;
