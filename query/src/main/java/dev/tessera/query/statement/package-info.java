/** Takes a statement through Calcite to a logical plan, and caches that by the statement's shape. */
package dev.tessera.query.statement;
