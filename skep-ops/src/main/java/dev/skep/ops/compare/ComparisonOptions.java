package dev.skep.ops.compare;

import java.math.BigDecimal;
import java.util.List;

/**
 * What the user asks of a comparison.
 *
 * @param key empty for the table's own, and if it has none, for whole rows
 * @param tolerance by how much two numbers may differ
 * @param samples how many to keep of each kind of difference
 */
public record ComparisonOptions(List<String> key, List<String> ignored, BigDecimal tolerance, int samples) {}
