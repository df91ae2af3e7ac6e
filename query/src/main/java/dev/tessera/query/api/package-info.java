/** What callers give to the query engine and get from it. */
package dev.tessera.query.api;
