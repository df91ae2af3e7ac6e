/** Finds what is wrong with each cube, and says what to do about it. */
package dev.tessera.coordinator.health;
