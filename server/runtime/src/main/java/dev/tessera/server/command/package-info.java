/** {@code tessera serve}. */
package dev.tessera.server.command;
