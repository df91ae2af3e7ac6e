/** A cube's segments, and the rule that says which of them a query sees. */
package dev.tessera.core.timeline;
