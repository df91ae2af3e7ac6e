/** Tessera and its peers behind one interface, so that a comparison treats them alike. */
package dev.tessera.bench.engine;
