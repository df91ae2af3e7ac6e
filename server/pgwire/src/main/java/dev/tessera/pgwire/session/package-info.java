/** One connection's statements, portals, cursors and settings. */
package dev.tessera.pgwire.session;
