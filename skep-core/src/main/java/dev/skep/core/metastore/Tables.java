package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.SerDeColumns;
import dev.skep.core.table.SparkChanges;
import dev.skep.core.table.SparkTable;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.AlterTableRequest;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsData;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsObj;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.DoubleColumnStatsData;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.LongColumnStatsData;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.SQLNotNullConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.hadoop.hive.metastore.api.StringColumnStatsData;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.TableStatsRequest;
import org.apache.thrift.TException;

/** The metastore's tables, with the differences between its versions hidden. */
public final class Tables {
    /** Hive 4 hides or converts the kinds of table that a client does not claim to handle. */
    static final List<String> CAPABILITIES = List.of(
            "HIVEFULLACIDREAD",
            "HIVEFULLACIDWRITE",
            "HIVEMANAGEDINSERTREAD",
            "HIVEMANAGEDINSERTWRITE",
            "HIVEMANAGESTATS",
            "HIVECACHEINVALIDATE",
            "HIVEBUCKET2",
            "HIVESQL",
            "HIVEMQT",
            "EXTREAD",
            "EXTWRITE");

    private final MetastoreConnection metastore;

    public Tables(MetastoreConnection metastore) {
        this.metastore = metastore;
    }

    static GetTableRequest requestFor(TableName name) {
        GetTableRequest request = new GetTableRequest(name.database(), name.table());
        request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
        request.setProcessorCapabilities(CAPABILITIES);
        return request;
    }

    public Optional<TableDefinition> find(TableName name) {
        try {
            return Optional.of(SerDeColumns.refresh(
                    TableDefinition.fromThrift(metastore
                            .repeatable(client -> client.get_table_req(requestFor(name)))
                            .getTable()),
                    metastore.settings()));
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        } catch (TException e) {
            throw MetastoreConnection.refused("describe " + name, e);
        }
    }

    public TableDefinition get(TableName name) {
        return find(name)
                .orElseThrow(
                        () -> new SkepException(ErrorCode.TABLE_NOT_FOUND, "the table " + name + " does not exist"));
    }

    /** Returns false if a table of that name exists already. */
    public boolean create(TableDefinition definition) {
        Table table = definition.thrift();
        try {
            if (!createIfKnown(new CreateTableRequest(table))) {
                metastore.runOnce(client -> client.create_table(table));
            }
            return true;
        } catch (AlreadyExistsException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("create " + definition.name(), e);
        }
    }

    /**
     * Creates the table and its constraints in one step, owned by the current user. Returns false
     * if a table of that name exists already.
     */
    public boolean create(TableDefinition definition, Constraints constraints) {
        Table owned = definition.thrift().deepCopy();
        owned.setOwner(MetastoreSession.currentUser());
        owned.setOwnerType(PrincipalType.USER);
        owned.setWriteId(0);
        if (constraints.equals(Constraints.NONE) || metastore.version() == HiveVersion.HIVE_2) {
            return create(TableDefinition.fromThrift(owned));
        }
        owned.setCatName(metastore.catalog());
        List<SQLPrimaryKey> key = constraints.primaryKeyOf(owned);
        List<SQLNotNullConstraint> notNull = constraints.notNullOf(owned);
        CreateTableRequest request = new CreateTableRequest(owned);
        request.setPrimaryKeys(key);
        request.setNotNullConstraints(notNull);
        try {
            if (!createIfKnown(request)) {
                metastore.runOnce(client -> client.create_table_with_constraints(
                        owned, key, List.of(), List.of(), notNull, List.of(), List.of()));
            }
            return true;
        } catch (AlreadyExistsException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("create " + definition.name(), e);
        }
    }

    private boolean createIfKnown(CreateTableRequest request) throws TException {
        request.setProcessorCapabilities(CAPABILITIES);
        return metastore.runIfKnown(
                "create_table_req", () -> metastore.runOnce(client -> client.create_table_req(request)));
    }

    /** The names of a database's tables and views. */
    public List<String> names(String database) {
        try {
            return metastore.repeatable(client -> client.get_all_tables(database));
        } catch (TException e) {
            throw MetastoreConnection.refused("list the tables of " + database, e);
        }
    }

    /** A database's tables and views, by name, in one call. */
    public List<TableSummary> summaries(String database) {
        try {
            // The metastore takes the name for a pattern.
            return metastore.repeatable(client -> client.get_table_meta(database, "*", List.of())).stream()
                    .filter(table -> table.getDbName().equalsIgnoreCase(database))
                    .map(table -> new TableSummary(table.getTableName(), table.getTableType(), table.getComments()))
                    .sorted(Comparator.comparing(TableSummary::name))
                    .toList();
        } catch (TException e) {
            throw MetastoreConnection.refused("list the tables of " + database, e);
        }
    }

    /** What Hive has gathered about the data columns of a table without partitions, by column. */
    public Map<String, GatheredStatistics> columnStatistics(TableDefinition table) {
        TableStatsRequest request = new TableStatsRequest(
                table.name().database(),
                table.name().table(),
                table.storage().columns().stream().map(FieldDefinition::name).toList());
        request.setEngine("hive");
        try {
            Map<String, GatheredStatistics> columns = new HashMap<>();
            for (ColumnStatisticsObj column : metastore
                    .repeatable(client -> client.get_table_statistics_req(request))
                    .getTableStats()) {
                gathered(column.getStatsData()).ifPresent(data -> columns.putIfAbsent(column.getColName(), data));
            }
            return columns;
        } catch (TException e) {
            throw MetastoreConnection.refused("give the statistics of " + table.name(), e);
        }
    }

    private static Optional<GatheredStatistics> gathered(ColumnStatisticsData data) {
        if (data.isSetLongStats() && data.getLongStats().isSetLowValue()) {
            LongColumnStatsData whole = data.getLongStats();
            return Optional.of(new GatheredStatistics.OfLongs(
                    whole.getLowValue(), whole.getHighValue(), whole.getNumDVs(), whole.getNumNulls()));
        }
        if (data.isSetDoubleStats() && data.getDoubleStats().isSetLowValue()) {
            DoubleColumnStatsData real = data.getDoubleStats();
            return Optional.of(new GatheredStatistics.OfDoubles(
                    real.getLowValue(), real.getHighValue(), real.getNumDVs(), real.getNumNulls()));
        }
        if (data.isSetStringStats()) {
            StringColumnStatsData text = data.getStringStats();
            return Optional.of(new GatheredStatistics.OfStrings(
                    text.getMaxColLen(), text.getAvgColLen(), text.getNumDVs(), text.getNumNulls()));
        }
        return Optional.empty();
    }

    public List<String> viewNames(String database) {
        try {
            return metastore.repeatable(client -> client.get_tables_by_type(database, ".*", "VIRTUAL_VIEW"));
        } catch (TException e) {
            throw MetastoreConnection.refused("list the views of " + database, e);
        }
    }

    /** Replaces a definition, which renames the table if the names differ. */
    public void replace(TableName name, TableDefinition changed) {
        replace(name, changed, false);
    }

    /** With {@code cascade}, the partitions get the new columns too. */
    public void replace(TableName name, TableDefinition changed, boolean cascade) {
        if (!SparkTable.isDataSource(changed.parameters())) {
            alter(name, changed, cascade);
            return;
        }
        TableDefinition before = get(name);
        TableDefinition after = changed.copy();
        SparkChanges.follow(before, after);
        alter(name, after, cascade);
        TableName newName = after.name();
        if (!newName.equals(name)) {
            SparkChanges.afterRename(before, get(newName)).ifPresent(moved -> alter(newName, moved, false));
        }
    }

    private void alter(TableName name, TableDefinition changed, boolean cascade) {
        Table table = changed.thrift().deepCopy();
        // A commit since the caller read the table would make this claim false.
        table.getParameters().remove("COLUMN_STATS_ACCURATE");
        table.getParameters().remove("transient_lastDdlTime");
        EnvironmentContext context = new EnvironmentContext();
        context.putToProperties("DO_NOT_UPDATE_STATS", "true");
        context.putToProperties("CASCADE", String.valueOf(cascade));
        try {
            if (!needsWriteId(name, table)
                    || !metastore.runIfKnown("alter_table_req", () -> replaceUnderWriteId(name, table, context))) {
                metastore.runOnce(client ->
                        client.alter_table_with_environment_context(name.database(), name.table(), table, context));
            }
        } catch (TException e) {
            throw MetastoreConnection.refused("alter " + name, e);
        }
    }

    /**
     * The metastore stores the column statistics again and marks them accurate, even stale ones. Under a write id that
     * no snapshot holds, Hive ignores them until they are next computed.
     */
    private void replaceUnderWriteId(TableName name, Table changed, EnvironmentContext context) throws TException {
        Table table = changed.deepCopy();
        table.setWriteId(Long.MAX_VALUE);
        AlterTableRequest request = new AlterTableRequest(name.database(), name.table(), table);
        request.setEnvironmentContext(context);
        request.setWriteId(Long.MAX_VALUE);
        request.setValidWriteIdList(name + ":0:" + Long.MAX_VALUE + "::");
        request.setProcessorCapabilities(CAPABILITIES);
        metastore.runOnce(client -> client.alter_table_req(request));
    }

    /** A Hive 3 that has transactional statistics wants a write id even to withdraw them. */
    private boolean needsWriteId(TableName name, Table changed) {
        return Boolean.parseBoolean(changed.getParameters().get("transactional"))
                && (metastore.version() != HiveVersion.HIVE_4
                        || !name.table().equals(changed.getTableName())
                        || !get(name)
                                .thrift()
                                .getSd()
                                .getCols()
                                .equals(changed.getSd().getCols()));
    }

    /**
     * Returns false if there is no such table. Even when asked to delete the data, the metastore
     * keeps that of an external table not marked for purging.
     */
    public boolean drop(TableName name, boolean deleteData) {
        try {
            metastore.runOnce(client -> client.drop_table(name.database(), name.table(), deleteData));
            return true;
        } catch (NoSuchObjectException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("drop " + name, e);
        }
    }
}
