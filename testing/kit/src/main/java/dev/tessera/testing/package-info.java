/** What the tests of several modules share. */
package dev.tessera.testing;
