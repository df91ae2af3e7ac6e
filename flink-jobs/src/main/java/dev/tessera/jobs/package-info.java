/** The stream, build and merge jobs as they travel to Flink. */
package dev.tessera.jobs;
