/** A Hive Metastore for trials and tests, and the command that adds a folder to it as a table. */
package dev.tessera.sandbox.metastore;
