package dev.skep.core.ledger;

import dev.skep.core.batch.CommitHistory;

/** A row of the ledger: one sink's last commit. */
public record CommitMarker(String sinkId, CommitHistory history, long transaction, long epochMillis) {}
