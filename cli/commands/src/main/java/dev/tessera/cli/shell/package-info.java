/** The interactive SQL shell. */
package dev.tessera.cli.shell;
