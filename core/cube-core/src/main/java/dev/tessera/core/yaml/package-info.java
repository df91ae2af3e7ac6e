/** Writes cube files with comments, for {@code init} and the Kylin importer. */
package dev.tessera.core.yaml;
