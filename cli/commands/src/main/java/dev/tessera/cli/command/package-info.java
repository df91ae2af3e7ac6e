/** The commands of {@code tessera}. Each calls the HTTP API. */
package dev.tessera.cli.command;
