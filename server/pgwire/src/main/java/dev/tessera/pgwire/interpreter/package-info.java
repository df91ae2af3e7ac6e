/**
 * Runs queries on the system catalog, a row at a time. It is apart from the query engine because tools ask for arrays,
 * {@code regclass} and columns of empty tables that no cube has.
 */
package dev.tessera.pgwire.interpreter;
