/**
 * The client of the HTTP API, for the command line, Flink tasks and other servers, and the records that both sides
 * know.
 */
package dev.tessera.client;
