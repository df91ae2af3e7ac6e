/** The port through which queries read the rows of a table from its files or its topic. */
package dev.tessera.core.source;
