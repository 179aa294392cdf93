package dev.skep.core.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.StoredForm;
import dev.skep.core.batch.Staging;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.DatabaseDefinition;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The definition of a target's ledger, a small transactional table in Skep's own database. */
public final class LedgerTable {
    static final int REVISION = 0;
    static final int SINK_ID = 1;
    static final int COMMITS = 2;
    static final int TRANSACTION = 3;
    static final int TIME = 4;

    private static final List<FieldDefinition> COLUMNS = List.of(
            new FieldDefinition("revision", "bigint", "Only the rows of the highest revision count"),
            new FieldDefinition("sink_id", "string", "The writer, through all its restarts"),
            new FieldDefinition("commits", "string", "The last commit of each restart, newest first, as number:token"),
            new FieldDefinition("transaction_id", "bigint", "The Hive transaction of its last commit"),
            new FieldDefinition("epoch_millis", "bigint", "When it was made"));
    private static final String TARGET_PARAMETER = "skep.ledger-of";
    private static final String STAGING_PARAMETER = "skep.staging-root";
    private static final String FORMAT_PARAMETER = "skep.format-version";
    private static final int FORMAT_VERSION = 1;

    /** A name to lock. No table has it. */
    private static final String CREATION_LOCK = "new_ledger";

    private LedgerTable() {}

    public static TableName nameFor(String systemDatabase, TableName target) {
        // The digest keeps a.b_c apart from a_b.c, and long names from each other.
        String digest = UUID.nameUUIDFromBytes(target.qualified().getBytes(UTF_8))
                .toString()
                .substring(0, 8);
        return new TableName(
                systemDatabase, "ledger_%.90s_%s".formatted(target.qualified().replaceAll("\\W", "_"), digest));
    }

    public static HiveTable getOrCreate(MetastoreConnection metastore, TableName target, Staging staging) {
        TableName name = nameFor(metastore.settings().systemDatabase(), target);
        Tables tables = new Tables(metastore);
        TableDefinition table = tables.find(name).orElseGet(() -> {
            // Of two who create the same thing at once, the metastore fails one and may delete the other's directory.
            try (HiveTransaction turn = HiveTransaction.forWriting(metastore, "creation of " + name)) {
                turn.lock(TableLock.toRemove(new TableName(name.database(), CREATION_LOCK)));
                createDatabase(metastore, name.database());
                tables.create(definition(name, target, staging), Constraints.NONE);
            }
            return tables.get(name);
        });
        HiveTable ledger = describe(table, metastore);
        new CompactionGuard(metastore, ledger).keepHiveAway();
        return ledger;
    }

    public static Optional<TableName> targetOf(TableDefinition table) {
        return Optional.ofNullable(table.parameters().get(TARGET_PARAMETER))
                .map(name -> TableName.parse(name, "default"));
    }

    /** Still known once the target has been dropped. */
    public static Optional<String> firstStagingRoot(TableDefinition table) {
        return Optional.ofNullable(table.parameters().get(STAGING_PARAMETER));
    }

    public static HiveTable describe(TableDefinition table, MetastoreConnection metastore) {
        StoredForm.requireKnown(
                "the ledger " + table.name(),
                Integer.parseInt(table.parameters().getOrDefault(FORMAT_PARAMETER, "1")),
                FORMAT_VERSION);
        return HiveTable.of(table, metastore.version());
    }

    private static void createDatabase(MetastoreConnection metastore, String name) {
        DatabaseDefinition database = DatabaseDefinition.named(name);
        database.setComment("Skep's own records. Running jobs and their savepoints depend on them.");
        Databases databases = new Databases(metastore);
        if (databases.find(name).isEmpty()) {
            databases.create(database);
        }
    }

    private static TableDefinition definition(TableName name, TableName target, Staging staging) {
        StorageDefinition storage = StorageDefinition.ofFormat(
                "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
                "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
                "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat");
        storage.setColumns(COLUMNS);
        return TableDefinition.of(
                name,
                TableDefinition.Type.MANAGED,
                storage,
                List.of(),
                Map.of(
                        "transactional",
                        "true",
                        "transactional_properties",
                        "default",
                        "bucketing_version",
                        "2",
                        "orc.compress",
                        "NONE",
                        "comment",
                        "The last commit of each Skep job that writes to " + target,
                        TARGET_PARAMETER,
                        target.qualified(),
                        STAGING_PARAMETER,
                        staging.root(),
                        FORMAT_PARAMETER,
                        String.valueOf(FORMAT_VERSION)));
    }
}
