/** Writes a backup into a folder, and reads one back. */
package dev.tessera.cli.backup;
