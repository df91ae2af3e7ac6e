/** Proposes cuboids from how a cube is queried, and applies them. */
package dev.tessera.coordinator.tuning;
