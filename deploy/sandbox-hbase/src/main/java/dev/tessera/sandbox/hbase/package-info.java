/** HBase and HDFS for trials and tests. */
package dev.tessera.sandbox.hbase;
