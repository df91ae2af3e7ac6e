/** The logical plan: what a statement means, free of Calcite and of any cube. */
package dev.tessera.query.plan;
