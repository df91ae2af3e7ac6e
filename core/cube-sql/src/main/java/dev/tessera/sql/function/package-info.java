/** The scalar functions. */
package dev.tessera.sql.function;
