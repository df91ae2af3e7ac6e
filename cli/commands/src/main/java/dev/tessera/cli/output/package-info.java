/** Prints results as tables, CSV or JSON. */
package dev.tessera.cli.output;
