/** Recomputes what a cube stores from its sources, and finds what differs. */
package dev.tessera.query.verify;
