package dev.skep.core.ledger;

import dev.skep.core.batch.History;

/** A row of the ledger: one sink's last commit. */
public record Marker(String sinkId, History history, long transaction, long epochMillis) {}
