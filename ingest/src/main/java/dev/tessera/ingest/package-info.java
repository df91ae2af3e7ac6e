/** The pipeline that turns a source's rows into segment data, for streams and builds alike. */
package dev.tessera.ingest;
