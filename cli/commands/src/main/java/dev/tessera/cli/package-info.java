/** What every command-line program shares: help, exit codes and the printing of errors. */
package dev.tessera.cli;
