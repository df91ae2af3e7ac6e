/** The queries that run and those that have run. */
package dev.tessera.service.history;
