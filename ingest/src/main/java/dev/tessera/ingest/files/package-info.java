/** Lists and opens files, locally or through Hadoop, and knows which of a folder's files are data. */
package dev.tessera.ingest.files;
