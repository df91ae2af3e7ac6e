/** {@code tessera demo}: a server with Kafka, a metastore and sample traffic. */
package dev.tessera.demo;
