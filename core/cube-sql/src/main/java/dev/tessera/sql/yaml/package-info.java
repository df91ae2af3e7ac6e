/** Reads YAML so that every error can name its line. */
package dev.tessera.sql.yaml;
