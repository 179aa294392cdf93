package dev.skep.core.ledger;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.HiveTable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has Hive 3 compact a ledger now and then. Its metastore keeps a row for each commit to a table until
 * that table is compacted, and a ledger never has enough deltas for Hive to do so unasked.
 */
final class LedgerUpkeep {
    /** A parameter of the ledger: the number of commits between two compactions. */
    static final String PERIOD = "skep.compact-every";

    private static final Logger LOG = LoggerFactory.getLogger(LedgerUpkeep.class);
    private static final int COMMITS_WHILE_COMPACTING = 30;

    private LedgerUpkeep() {}

    static void requestIfDue(MetastoreConnection metastore, HiveTable ledger, long revision) {
        if (isAmongFirstAfterRequest(ledger, revision, 1)) {
            try {
                new CompactionQueue(metastore).request(ledger.name(), "", CompactionKind.MAJOR, null);
            } catch (SkepException e) {
                LOG.warn("Could not ask for a compaction of {}: {}", ledger.name(), e.getMessage());
            }
        }
    }

    /** The compaction would fail if a delta that it has listed were removed. */
    static boolean mayBeUnderway(HiveTable ledger, long revision) {
        return isAmongFirstAfterRequest(ledger, revision, COMMITS_WHILE_COMPACTING);
    }

    private static boolean isAmongFirstAfterRequest(HiveTable ledger, long revision, int commits) {
        long period = Long.parseLong(ledger.parameters().getOrDefault(PERIOD, "10000"));
        return ledger.hive() != HiveVersion.HIVE_4
                // Elsewhere Hive's compactor loses rows.
                && US_ASCII.newEncoder().canEncode(ledger.location())
                && revision >= period
                && revision % period < commits;
    }
}
