package dev.tessera.query.api;

import java.util.List;
import java.util.Map;

/**
 * What a query did.
 *
 * @param rowsScanned the stored rows of the blocks that were read
 * @param cuboids each as {@code cube[dimension, dimension]}
 * @param stagesMillis the time spent in {@code plan}, {@code match} and {@code execute}, in that order
 * @param cached whether the rows came from the result cache
 * @param sourceBytes how much it read of files and topics
 */
public record QueryStats(
        long rowsScanned, List<String> cuboids, Map<String, Double> stagesMillis, boolean cached, long sourceBytes) {}
