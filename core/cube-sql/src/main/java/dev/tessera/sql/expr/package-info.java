/** Builds expressions in one canonical form, and compiles them to kernels over column batches. */
package dev.tessera.sql.expr;
