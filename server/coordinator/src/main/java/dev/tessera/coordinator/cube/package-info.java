/** Creates, changes, shows and drops cubes, and keeps their streams running. */
package dev.tessera.coordinator.cube;
