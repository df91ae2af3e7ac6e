/** Load for a running server: events, dashboards and pgbench. */
package dev.tessera.bench.traffic;
