/** The structures that a join finds partners with: indexes of keys, and filters for the scans of its other side. */
package dev.tessera.query.join;
