/** Peers that run in a process of their own, because their libraries clash with ours. */
package dev.tessera.bench.peer;
