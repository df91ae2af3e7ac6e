/** Asks Kafka what a topic holds, and whether that is still the log that a stream has read. */
package dev.tessera.realtime.kafka;
