/** What each project may read, store and run, and what it has used. */
package dev.tessera.coordinator.project;
