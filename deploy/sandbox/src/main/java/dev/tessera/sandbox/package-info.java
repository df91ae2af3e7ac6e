/** What the sandboxes share. A sandbox is a real server on loopback, for trials and tests. */
package dev.tessera.sandbox;
