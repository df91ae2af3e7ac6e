/** The use cases that change cubes. One server at a time runs them. */
package dev.tessera.coordinator;
