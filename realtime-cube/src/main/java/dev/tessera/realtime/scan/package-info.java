/** Reads topics for queries. */
package dev.tessera.realtime.scan;
