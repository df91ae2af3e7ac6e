/** The soak test: streams events through random faults, and checks every answer. */
package dev.tessera.soak;
