/** Reads a cube file into a checked model, and gives each field the fingerprint by which stored data is matched. */
package dev.tessera.sql.cubefile;
