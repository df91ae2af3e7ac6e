/** The bytes of PostgreSQL's protocol: messages, values and error codes. */
package dev.tessera.pgwire.wire;
