/** A Kafka broker for trials and tests, and {@code tessera produce}. */
package dev.tessera.sandbox.kafka;
