package dev.skep.core.metastore;

import org.jspecify.annotations.Nullable;

/**
 * What a list of tables shows of one.
 *
 * @param type the metastore's name for it, such as {@code EXTERNAL_TABLE}
 */
public record TableSummary(
        String name, String type, @Nullable String comment) {}
