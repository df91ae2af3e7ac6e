/** Metrics for Prometheus. */
package dev.tessera.service.metrics;
