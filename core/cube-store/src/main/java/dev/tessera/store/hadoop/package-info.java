/** Blobs in HDFS or S3, and signing in to Hadoop's services. */
package dev.tessera.store.hadoop;
