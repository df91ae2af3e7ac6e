/** Durable jobs, such as builds and merges, that can be followed, cancelled and retried. */
package dev.tessera.coordinator.job;
