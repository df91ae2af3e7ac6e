/** What {@code flink run tessera-jobs.jar} runs. */
package dev.tessera.jobs.command;
