package dev.skep.flink.source;

import dev.skep.core.changes.StreamPosition;
import dev.skep.core.compact.HistoryClaims;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a stream's claim on its table's history at the place that the job would resume from. */
final class HistoryKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryKeeper.class);
    private static final Duration RENEW_EVERY = Duration.ofMinutes(10);

    private final HistoryClaims claims;
    private final UUID reader;
    private final Duration retention;
    private long claimed = -1;
    private Instant due = Instant.MIN;

    HistoryKeeper(HistoryClaims claims, UUID reader, Duration retention) {
        this.claims = claims;
        this.reader = reader;
        this.retention = retention;
    }

    /** For the time before the first checkpoint. */
    void keepUnlessKept(StreamPosition place) {
        if (claimed < 0) {
            keep(place);
        }
    }

    void keep(StreamPosition place) {
        keep(place.highestFoldable());
    }

    /** A reader may have no right to write beside the table, and can still follow it. */
    void keep(long highestFoldable) {
        Instant now = Instant.now();
        if (retention.isZero() || (highestFoldable == claimed && now.isBefore(due))) {
            return;
        }
        claimed = highestFoldable;
        due = now.plus(RENEW_EVERY);
        try {
            claims.claim(reader, claimed, due.plus(retention));
        } catch (IOException e) {
            LOG.warn(
                    "Compaction will not keep the history of {} for this job: {}",
                    claims.table().name(),
                    e.toString());
        }
    }
}
