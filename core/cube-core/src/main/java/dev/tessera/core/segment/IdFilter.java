package dev.tessera.core.segment;

import java.util.BitSet;

/** The rows whose id in one dimension is among these. The set must not change. */
public record IdFilter(int dimension, BitSet ids) {}
