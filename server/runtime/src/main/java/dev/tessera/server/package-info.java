/** One server: its configuration, and the wiring of the roles that it has. */
package dev.tessera.server;
