/** Orders the joins of a finished plan by what statistics say of its scans. No answer depends on it. */
package dev.tessera.query.optimize;
