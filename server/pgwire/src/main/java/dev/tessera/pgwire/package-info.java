/** Listens for PostgreSQL clients and signs them in. */
package dev.tessera.pgwire;
