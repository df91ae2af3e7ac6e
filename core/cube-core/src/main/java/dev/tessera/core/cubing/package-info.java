/** Chooses a part's cuboids and computes them, each from its smallest parent. */
package dev.tessera.core.cubing;
