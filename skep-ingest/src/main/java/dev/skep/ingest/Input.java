package dev.skep.ingest;

import org.apache.flink.table.catalog.ObjectIdentifier;

/**
 * A table that a statement reads.
 *
 * @param origin where its rows come from, in words. A saved position is valid for this origin only.
 * @param generated whether the rows are made up, so that there may be no position to save
 * @param endsUndeclared whether the rows end although the connector calls them unbounded
 */
public record Input(ObjectIdentifier table, String origin, boolean generated, boolean endsUndeclared) {}
