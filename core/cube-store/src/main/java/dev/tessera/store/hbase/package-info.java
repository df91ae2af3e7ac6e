/** Blobs in HBase. */
package dev.tessera.store.hbase;
