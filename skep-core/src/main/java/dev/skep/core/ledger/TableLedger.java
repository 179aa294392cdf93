package dev.skep.core.ledger;

import dev.skep.core.batch.CommitPosition;
import dev.skep.core.batch.Staging;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.metastore.Tables;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;

/** A table's ledger, for those who are not its sinks. */
public final class TableLedger {
    /** What a table and its ledger held at one moment. */
    public record Reading(IdSnapshot writeIds, Map<String, CommitPosition> lastCommits, Seals seals) {}

    private final MetastoreConnection metastore;
    private final TableName target;
    private final HiveTable table;
    private final Ledger ledger;

    /** Creates the ledger if need be. */
    public TableLedger(MetastoreConnection metastore, HiveTable target) {
        this.metastore = metastore;
        this.target = target.name();
        this.table = LedgerTable.getOrCreate(metastore, target.name(), Staging.besideTable(target));
        this.ledger = new Ledger(new Storage(metastore.settings()), table);
    }

    /** The transactional tables that Skep has written to. Some may have been dropped since. */
    public static List<TableName> targets(MetastoreConnection metastore) {
        String system = metastore.settings().systemDatabase();
        Tables tables = new Tables(metastore);
        return new Databases(metastore)
                .find(system).stream()
                        .flatMap(found -> tables.names(system).stream())
                        .flatMap(name ->
                                tables.find(new TableName(system, name)).flatMap(LedgerTable::targetOf).stream())
                        .sorted(Comparator.comparing(TableName::toString))
                        .toList();
    }

    /** When Skep last committed to the table or sealed a part of it, by its ledger's files. Takes no lock. */
    public static Optional<Instant> lastChange(MetastoreConnection metastore, Storage storage, HiveTable target) {
        TableName name = LedgerTable.nameFor(metastore.settings().systemDatabase(), target.name());
        return new Tables(metastore).find(name).flatMap(ledger -> {
            try {
                PartitionListing listing = PartitionListing.remainsOf(
                        storage, new Path(ledger.storage().location()), new Snapshots(metastore).of(name));
                return listing.chosen().stream()
                        .filter(directory -> !listing.isCompacted(directory))
                        .max(Comparator.comparingLong(AcidDirectory::lastWriteId))
                        .map(listing::modified)
                        // A ledger outlives its table.
                        .filter(time -> time.getEpochSecond() >= target.createTime());
            } catch (IOException e) {
                throw Storage.failed("list " + name, e);
            }
        });
    }

    /** Removes what writing has left of a table that has been dropped, and that no job writes to. */
    public static void remove(MetastoreConnection metastore, HiveTable target) throws IOException {
        new Tables(metastore).drop(LedgerTable.nameFor(metastore.settings().systemDatabase(), target.name()), true);
        new Storage(metastore.settings())
                .delete(new Path(Staging.besideTable(target).root()));
    }

    /** A place among the ledger's files that Hive does not look at. */
    public Path directory(String name) {
        return new Path(table.location(), "_" + name);
    }

    public Reading read(String definition) {
        try (HiveTransaction transaction = HiveTransaction.forReading(metastore, "read of " + ledger.name())) {
            transaction.lock(TableLock.toRead(ledger.name()));
            IdSnapshot moment = transaction.committedTransactions();
            Ledger.Revision revision = ledger.read(transaction.snapshot(ledger.name(), moment));
            IdSnapshot writeIds = transaction.snapshot(target, moment).writeIds();
            transaction.heartbeat();
            Map<String, CommitPosition> commits = new HashMap<>();
            revision.markers()
                    .forEach(
                            (sink, marker) -> commits.put(sink, marker.history().last()));
            return new Reading(writeIds, commits, revision.sealsOf(definition));
        } catch (IOException e) {
            throw Storage.failed("read " + ledger.name(), e);
        }
    }

    /** Returns the new seals. Every commit that has not ended by now will heed them. */
    public Seals changeSeals(String definition, UnaryOperator<Seals> change) {
        try (HiveTransaction transaction = HiveTransaction.forWriting(metastore, "sealing of " + target)) {
            CommitAttempt attempt =
                    new CommitAttempt(transaction.id(), 0, 0, transaction.allocateWriteId(ledger.name()));
            transaction.lock(TableLock.toInsertAlone(ledger.name()));
            Ledger.Revision revision =
                    ledger.read(transaction.snapshot(ledger.name(), transaction.committedTransactions()));
            Seals seals = change.apply(revision.sealsOf(definition));
            ledger.commitAlone(transaction, attempt, revision.with(seals), "skep-refresh");
            return seals;
        } catch (IOException e) {
            throw Storage.failed("write to " + ledger.name(), e);
        }
    }
}
