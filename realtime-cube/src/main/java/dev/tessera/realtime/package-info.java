/** The server's side of streams: where each stands, its commits, and its unsealed data as queries see it. */
package dev.tessera.realtime;
