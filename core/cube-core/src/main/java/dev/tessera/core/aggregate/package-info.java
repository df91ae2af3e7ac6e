/** The aggregates: what each means, and the kernel that merges its states for streams, builds, merges and queries. */
package dev.tessera.core.aggregate;
