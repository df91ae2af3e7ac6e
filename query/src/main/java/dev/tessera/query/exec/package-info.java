/** The operators that run a query over column batches, within its budget. */
package dev.tessera.query.exec;
