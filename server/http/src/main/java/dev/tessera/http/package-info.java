/** The HTTP API and the console's files. */
package dev.tessera.http;
