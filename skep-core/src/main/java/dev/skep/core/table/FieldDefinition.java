package dev.skep.core.table;

import org.jspecify.annotations.Nullable;

/** A column as the metastore lists it. Unlike a {@link Column}, it may have a type that Skep cannot read. */
public record FieldDefinition(
        String name, String type, @Nullable String comment) {}
