/** Tables of plain files: a file, a folder or a glob. */
package dev.tessera.ingest.filetable;
