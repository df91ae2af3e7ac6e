/** Runs one piece of work on several engines, checks that their answers agree, and reports the times. */
package dev.tessera.bench.comparison;
