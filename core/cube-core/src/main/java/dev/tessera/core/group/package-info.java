/** Numbers and sorts the distinct keys of rows, for grouping and joining. */
package dev.tessera.core.group;
