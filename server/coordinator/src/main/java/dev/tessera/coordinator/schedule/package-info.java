/** Starts builds by each cube's {@code cron}, for the periods that are due. */
package dev.tessera.coordinator.schedule;
