/** What a stream's tasks and the server say to each other. */
package dev.tessera.realtime.protocol;
