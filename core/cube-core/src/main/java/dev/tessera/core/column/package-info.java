/** Types, and batches of rows held by column in primitive arrays. */
package dev.tessera.core.column;
