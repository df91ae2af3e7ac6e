/** A Flink task of a stream: it reads partitions, aggregates, and commits deltas with their offsets. */
package dev.tessera.realtime.task;
