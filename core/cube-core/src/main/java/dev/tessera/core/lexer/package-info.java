/** Splits SQL text into tokens, for all code that looks at a statement without parsing it. */
package dev.tessera.core.lexer;
