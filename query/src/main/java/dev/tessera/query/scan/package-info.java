/** Chooses the segments, cuboids and blocks that a scan needs, and reads them. */
package dev.tessera.query.scan;
