package dev.skep.core.commit;

import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.batch.Staging;
import dev.skep.core.ledger.CommitAttempt;
import dev.skep.core.ledger.CommitMarker;
import dev.skep.core.ledger.Ledger;
import dev.skep.core.ledger.LedgerTable;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.metastore.Tables;
import dev.skep.core.plain.PlainCommits;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What jobs have left behind and not touched since a given time. Only the user can know that nobody
 * will restore such a job, so nothing here is ever removed unasked.
 */
public final class Leftovers {
    private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

    /** One thing that could be removed. The kind is "staged files", "ledger row" or "ledger". */
    public record Item(TableName table, String kind, String name, Instant lastUsed, long bytes) {}

    private record Usage(long lastModified, long bytes) {}

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final Tables tables;
    private final Function<HiveTable, Staging> stagingOf;
    private final long before;
    private final boolean delete;

    public Leftovers(
            MetastoreConnection metastore, Function<HiveTable, Staging> stagingOf, Instant before, boolean delete) {
        this.metastore = metastore;
        this.storage = new Storage(metastore.settings());
        this.tables = new Tables(metastore);
        this.stagingOf = stagingOf;
        this.before = before.toEpochMilli();
        this.delete = delete;
    }

    /** Goes through the wanted tables among those that Skep has written to. */
    public List<Item> sweep(Predicate<TableName> wanted) {
        String system = metastore.settings().systemDatabase();
        List<Item> items = new ArrayList<>(sweepPlainTables(wanted));
        if (new Databases(metastore).find(system).isEmpty()) {
            return items;
        }
        for (String name : new TreeSet<>(tables.names(system))) {
            TableDefinition ledger = tables.get(new TableName(system, name));
            LedgerTable.targetOf(ledger).filter(wanted).ifPresent(target -> {
                try {
                    items.addAll(sweep(target, ledger));
                } catch (IOException e) {
                    throw Storage.failed("look through what jobs left of " + target, e);
                }
            });
        }
        return items;
    }

    /** These have no ledger by which to find them. */
    private List<Item> sweepPlainTables(Predicate<TableName> wanted) {
        List<Item> items = new ArrayList<>();
        for (String database : new Databases(metastore).names()) {
            for (String name : new TreeSet<>(tables.names(database))) {
                Optional<HiveTable> plain = Optional.of(new TableName(database, name))
                        .filter(wanted)
                        .flatMap(tables::find)
                        .filter(table -> HiveTable.kindOf(table) == HiveTable.Kind.PLAIN
                                && table.storage().hasLocation())
                        .flatMap(this::describe);
                try {
                    if (plain.isPresent()) {
                        sweepStaging(
                                plain.get().name(), stagingOf.apply(plain.get()).root(), items);
                    }
                } catch (IOException | SkepException e) {
                    LOG.warn("Passing over {}.{}: {}", database, name, e.getMessage());
                }
            }
        }
        return items;
    }

    private Optional<HiveTable> describe(TableDefinition table) {
        try {
            return Optional.of(HiveTable.of(table, metastore.version()));
        } catch (SkepException unsupported) {
            return Optional.empty();
        }
    }

    private List<Item> sweep(TableName target, TableDefinition ledger) throws IOException {
        Set<String> roots =
                new TreeSet<>(LedgerTable.firstStagingRoot(ledger).stream().toList());
        var current = tables.find(target);
        current.flatMap(this::describe)
                .ifPresent(table -> roots.add(stagingOf.apply(table).root()));
        List<Item> items = new ArrayList<>();
        boolean anyInUse = false;
        for (String root : roots) {
            anyInUse |= sweepStaging(target, root, items);
        }
        items.addAll(sweepLedger(target, LedgerTable.describe(ledger, metastore), current.isEmpty() && !anyInUse));
        return items;
    }

    /** Returns whether anything there is in use. */
    private boolean sweepStaging(TableName target, String root, List<Item> items) throws IOException {
        boolean anyInUse = false;
        for (FileStatus directory : storage.listIfPresent(new Path(root))) {
            Usage usage = usage(directory);
            if (usage.lastModified() >= before
                    || PlainCommits.ofWholeInput(storage, directory.getPath()).isPresent()) {
                anyInUse = true;
                continue;
            }
            items.add(new Item(
                    target,
                    "staged files",
                    directory.getPath().toString(),
                    Instant.ofEpochMilli(usage.lastModified()),
                    usage.bytes()));
            if (delete) {
                storage.delete(directory.getPath());
            }
        }
        return anyInUse;
    }

    private Usage usage(FileStatus entry) throws IOException {
        boolean dated = entry.isFile() || !storage.isObjectStore(entry.getPath());
        Usage total = new Usage(dated ? entry.getModificationTime() : 0, entry.isDirectory() ? 0 : entry.getLen());
        for (FileStatus child : entry.isDirectory() ? storage.listIfPresent(entry.getPath()) : List.<FileStatus>of()) {
            Usage part = usage(child);
            total = new Usage(Math.max(total.lastModified(), part.lastModified()), total.bytes() + part.bytes());
        }
        return total;
    }

    private List<Item> sweepLedger(TableName target, HiveTable table, boolean targetIsGone) throws IOException {
        Ledger ledger = new Ledger(storage, table);
        if (targetIsGone) {
            Path location = new Path(table.location());
            Usage usage = usage(storage.of(location).getFileStatus(location));
            if (usage.lastModified() >= before) {
                return List.of();
            }
            if (delete) {
                tables.drop(ledger.name(), true);
            }
            return List.of(new Item(
                    target,
                    "ledger",
                    ledger.name().toString(),
                    Instant.ofEpochMilli(usage.lastModified()),
                    usage.bytes()));
        }
        List<CommitMarker> idle = idle(ledger, ledger.readAlone(metastore));
        if (delete && !idle.isEmpty()) {
            idle = removeIdle(ledger);
        }
        return idle.stream()
                .map(marker ->
                        new Item(target, "ledger row", marker.sinkId(), Instant.ofEpochMilli(marker.epochMillis()), 0))
                .toList();
    }

    /** The markers of jobs without checkpoints expire by themselves. */
    private List<CommitMarker> idle(Ledger ledger, Ledger.Revision revision) throws IOException {
        List<CommitMarker> idle = new ArrayList<>();
        for (CommitMarker marker : revision.markers().values()) {
            if (ledger.lastAlive(marker) < before && !marker.history().last().equals(CommitPosition.WHOLE_INPUT)) {
                idle.add(marker);
            }
        }
        return idle;
    }

    private List<CommitMarker> removeIdle(Ledger ledger) throws IOException {
        try (HiveTransaction transaction = HiveTransaction.forWriting(metastore, "cleaning of " + ledger.name())) {
            CommitAttempt attempt =
                    new CommitAttempt(transaction.id(), 0, 0, transaction.allocateWriteId(ledger.name()));
            transaction.lock(TableLock.toInsertAlone(ledger.name()));
            Ledger.Revision revision =
                    ledger.read(transaction.snapshot(ledger.name(), transaction.committedTransactions()));
            List<CommitMarker> idle = idle(ledger, revision);
            Map<String, CommitMarker> kept = new TreeMap<>(revision.markers());
            kept.values().removeAll(idle);
            ledger.commitAlone(
                    transaction,
                    attempt,
                    new Ledger.Revision(revision.number(), kept, revision.superseded(), revision.seals()),
                    "skep-clean");
            for (CommitMarker marker : idle) {
                storage.delete(ledger.signOfLife(marker.sinkId()));
            }
            return idle;
        }
    }
}
