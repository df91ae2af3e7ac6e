/** Parses session statements and queries on the system catalog. */
package dev.tessera.pgwire.syntax;
