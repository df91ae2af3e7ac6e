/** Runs {@code bin/tessera} commands as child processes. */
package dev.tessera.sandbox.process;
