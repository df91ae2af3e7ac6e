/** Proves that a cube gives a query's exact answer, and rewrites the query onto the cube's dimensions and measures. */
package dev.tessera.query.match;
