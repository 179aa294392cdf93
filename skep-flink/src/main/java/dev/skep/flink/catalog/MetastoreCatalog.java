package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableDefinition;
import dev.skep.flink.connector.HiveConnector;
import dev.skep.flink.procedure.Procedures;
import dev.skep.flink.runtime.FlinkRelease;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogModel;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.TemporaryOperationListener;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionAlreadyExistsException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionSpecInvalidException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/** Flink's catalog interface, handed on to one class for each kind of object. Nothing is cached. */
public class MetastoreCatalog implements Catalog, TemporaryOperationListener {
    private final String catalogName;
    private final String defaultDatabase;
    private final MetastoreConnection metastore;
    private final DatabaseOperations databases;
    private final TableOperations tables;
    private final PartitionOperations partitions;
    private final FunctionOperations functions;
    private final Procedures procedures;
    private final String aliasKey = UUID.randomUUID().toString();

    public MetastoreCatalog(String name, @Nullable String defaultDatabase, HiveSettings settings) {
        FlinkRelease.requireSupported();
        this.catalogName = name;
        this.defaultDatabase = Objects.requireNonNullElse(defaultDatabase, "default");
        if (name.isBlank() || this.defaultDatabase.isBlank()) {
            throw new IllegalArgumentException("A catalog's name and its default database cannot be empty");
        }
        this.metastore = new MetastoreConnection(settings);
        this.databases = new DatabaseOperations(name, metastore);
        this.tables = new TableOperations(name, metastore, databases);
        this.partitions = new PartitionOperations(name, metastore, tables);
        this.functions = new FunctionOperations(name, metastore, databases);
        this.procedures = new Procedures(metastore, this.defaultDatabase);
    }

    public String getName() {
        return catalogName;
    }

    @Override
    public String getDefaultDatabase() {
        return defaultDatabase;
    }

    @Override
    public void open() {
        if (!databases.exists(getDefaultDatabase())) {
            close();
            throw new SkepException(
                            ErrorCode.INVALID_CONFIGURATION,
                            "the default database %s of the catalog %s does not exist"
                                    .formatted(getDefaultDatabase(), getName()))
                    .withAdvice("Create it first, or name another as 'default-database'.");
        }
    }

    @Override
    public void close() {
        TemporaryAliases.forget(aliasKey);
        metastore.close();
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new TableFactory(metastore.settings()));
    }

    @Override
    public List<String> listDatabases() {
        return databases.names();
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        return databases.get(database);
    }

    @Override
    public boolean databaseExists(String database) {
        return databases.exists(database);
    }

    @Override
    public void createDatabase(String database, CatalogDatabase definition, boolean ignoreIfExists)
            throws DatabaseAlreadyExistException {
        databases.create(database, definition, ignoreIfExists);
    }

    @Override
    public void alterDatabase(String database, CatalogDatabase definition, boolean ignoreIfNotExists)
            throws DatabaseNotExistException {
        databases.alter(database, definition, ignoreIfNotExists);
    }

    @Override
    public void dropDatabase(String database, boolean ignoreIfNotExists, boolean cascade)
            throws DatabaseNotExistException, DatabaseNotEmptyException {
        databases.drop(database, ignoreIfNotExists, cascade);
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        return tables.names(database);
    }

    @Override
    public List<String> listViews(String database) throws DatabaseNotExistException {
        return tables.viewNames(database);
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        return tables.get(path);
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return tables.find(path).isPresent();
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable definition, boolean ignoreIfExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        KeptTable.note(path, () -> ignoreIfExists && tableExists(path));
        tables.create(path, definition, ignoreIfExists);
    }

    @Override
    public void alterTable(ObjectPath path, CatalogBaseTable definition, boolean ignoreIfNotExists)
            throws TableNotExistException {
        tables.alter(path, definition, ignoreIfNotExists);
    }

    @Override
    public void alterTable(
            ObjectPath path, CatalogBaseTable definition, List<TableChange> changes, boolean ignoreIfNotExists)
            throws TableNotExistException {
        tables.alter(path, definition, changes, ignoreIfNotExists);
    }

    @Override
    public CatalogBaseTable onCreateTemporaryTable(ObjectPath path, CatalogBaseTable table) {
        return table instanceof CatalogTable alias && HiveConnector.isAlias(alias.getOptions())
                ? TemporaryAliases.bind(alias, aliasKey, metastore.settings())
                : table;
    }

    @Override
    public void onDropTemporaryTable(ObjectPath path) {}

    @Override
    public CatalogFunction onCreateTemporaryFunction(ObjectPath path, CatalogFunction function) {
        return function;
    }

    @Override
    public void onDropTemporaryFunction(ObjectPath path) {}

    @Override
    public CatalogModel onCreateTemporaryModel(ObjectPath path, CatalogModel model) {
        return model;
    }

    @Override
    public void onDropTemporaryModel(ObjectPath path) {}

    @Override
    public void renameTable(ObjectPath path, String newName, boolean ignoreIfNotExists)
            throws TableNotExistException, TableAlreadyExistException {
        tables.rename(path, newName, ignoreIfNotExists);
    }

    @Override
    public void dropTable(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
        tables.drop(path, ignoreIfNotExists);
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath path)
            throws TableNotExistException, TableNotPartitionedException {
        if (AnalyzedPartition.isWanted()) {
            return partitions.toAnalyze(path, List.of());
        }
        // The planner lists every partition just to add up their statistics, and no option or interface stops it.
        boolean forStatistics = StackWalker.getInstance()
                .walk(callers -> callers.limit(12)
                        .anyMatch(caller -> caller.getClassName().endsWith(".FlinkRecomputeStatisticsProgram")));
        return forStatistics ? List.of(new CatalogPartitionSpec(Map.of())) : partitions.list(path);
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath path, CatalogPartitionSpec partial)
            throws TableNotExistException, TableNotPartitionedException, PartitionSpecInvalidException {
        return partitions.list(path, partial);
    }

    @Override
    public List<CatalogPartitionSpec> listPartitionsByFilter(ObjectPath path, List<Expression> filters)
            throws TableNotExistException, TableNotPartitionedException {
        if (AnalyzedPartition.isWanted()) {
            return partitions.toAnalyze(path, filters);
        }
        // This exception tells Flink's planner to list the partitions and apply the filters itself.
        throw new UnsupportedOperationException("Use listPartitions, and filter the result");
    }

    @Override
    public CatalogPartition getPartition(ObjectPath path, CatalogPartitionSpec spec) throws PartitionNotExistException {
        return partitions.get(path, spec);
    }

    @Override
    public boolean partitionExists(ObjectPath path, CatalogPartitionSpec spec) {
        return partitions.find(path, spec).isPresent();
    }

    @Override
    public void createPartition(
            ObjectPath path, CatalogPartitionSpec spec, CatalogPartition definition, boolean ignoreIfExists)
            throws TableNotExistException, TableNotPartitionedException, PartitionSpecInvalidException,
                    PartitionAlreadyExistsException {
        partitions.create(path, spec, definition, ignoreIfExists);
    }

    @Override
    public void alterPartition(
            ObjectPath path, CatalogPartitionSpec spec, CatalogPartition definition, boolean ignoreIfNotExists)
            throws PartitionNotExistException {
        partitions.alter(path, spec, definition, ignoreIfNotExists);
    }

    @Override
    public void dropPartition(ObjectPath path, CatalogPartitionSpec spec, boolean ignoreIfNotExists)
            throws PartitionNotExistException {
        partitions.drop(path, spec, ignoreIfNotExists);
    }

    @Override
    public List<String> listFunctions(String database) throws DatabaseNotExistException {
        return functions.names(database);
    }

    @Override
    public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
        return functions.get(path);
    }

    @Override
    public boolean functionExists(ObjectPath path) {
        return functions.find(path).isPresent();
    }

    @Override
    public void createFunction(ObjectPath path, CatalogFunction definition, boolean ignoreIfExists)
            throws FunctionAlreadyExistException, DatabaseNotExistException {
        functions.create(path, definition, ignoreIfExists);
    }

    @Override
    public void alterFunction(ObjectPath path, CatalogFunction definition, boolean ignoreIfNotExists)
            throws FunctionNotExistException {
        functions.alter(path, definition, ignoreIfNotExists);
    }

    @Override
    public void dropFunction(ObjectPath path, boolean ignoreIfNotExists) throws FunctionNotExistException {
        functions.drop(path, ignoreIfNotExists);
    }

    /** Hive's own numbers for a partitioned table are not kept up. */
    @Override
    public CatalogTableStatistics getTableStatistics(ObjectPath path) {
        return withoutPartitions(path)
                .map(table -> Statistics.ofRows(table.parameters()))
                .orElse(CatalogTableStatistics.UNKNOWN);
    }

    @Override
    public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
        return withoutPartitions(path)
                .map(table -> Statistics.ofColumns(metastore, table))
                .orElse(CatalogColumnStatistics.UNKNOWN);
    }

    private Optional<TableDefinition> withoutPartitions(ObjectPath path) {
        return tables.find(path).filter(table -> !table.isPartitioned());
    }

    @Override
    public CatalogTableStatistics getPartitionStatistics(ObjectPath path, CatalogPartitionSpec spec) {
        return partitions
                .find(path, spec)
                .map(found -> Statistics.ofRows(found.parameters()))
                .orElse(CatalogTableStatistics.UNKNOWN);
    }

    @Override
    public CatalogColumnStatistics getPartitionColumnStatistics(ObjectPath path, CatalogPartitionSpec spec) {
        return new CatalogColumnStatistics(partitions
                .find(path, spec)
                .map(found -> Statistics.ofColumns(found.parameters()))
                .orElseGet(HashMap::new));
    }

    /** The planner asks this of every partition. Unknown makes it ask the source, which samples them. */
    @Override
    public List<CatalogTableStatistics> bulkGetPartitionStatistics(ObjectPath path, List<CatalogPartitionSpec> specs) {
        return Collections.nCopies(specs.size(), CatalogTableStatistics.UNKNOWN);
    }

    @Override
    public List<CatalogColumnStatistics> bulkGetPartitionColumnStatistics(
            ObjectPath path, List<CatalogPartitionSpec> specs) {
        return Collections.nCopies(specs.size(), CatalogColumnStatistics.UNKNOWN);
    }

    @Override
    public void alterTableStatistics(ObjectPath path, CatalogTableStatistics statistics, boolean ignoreIfNotExists)
            throws TableNotExistException {
        tables.changeParameters(path, parameters -> Statistics.store(statistics, parameters), ignoreIfNotExists);
    }

    @Override
    public void alterTableColumnStatistics(
            ObjectPath path, CatalogColumnStatistics statistics, boolean ignoreIfNotExists)
            throws TableNotExistException {
        tables.changeParameters(path, parameters -> Statistics.store(statistics, parameters), ignoreIfNotExists);
    }

    @Override
    public void alterPartitionStatistics(
            ObjectPath path, CatalogPartitionSpec spec, CatalogTableStatistics statistics, boolean ignoreIfNotExists)
            throws PartitionNotExistException {
        partitions.changeParameters(
                path, spec, parameters -> Statistics.store(statistics, parameters), ignoreIfNotExists);
    }

    @Override
    public void alterPartitionColumnStatistics(
            ObjectPath path, CatalogPartitionSpec spec, CatalogColumnStatistics statistics, boolean ignoreIfNotExists)
            throws PartitionNotExistException {
        partitions.changeParameters(
                path, spec, parameters -> Statistics.store(statistics, parameters), ignoreIfNotExists);
    }

    @Override
    public List<String> listProcedures(String database) {
        return procedures.names(database);
    }

    @Override
    public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
        return switch (path.getObjectName()) {
            case AlterProcedure.NAME -> new AlterProcedure(metastore, path.getDatabaseName());
            case DescribeProcedure.NAME -> new DescribeProcedure(metastore, path.getDatabaseName());
            default -> procedures.find(path).orElseThrow(() -> new ProcedureNotExistException(getName(), path));
        };
    }

    public void translateViewsWith(ViewTranslator translator) {
        tables.translateViewsWith(translator);
    }

    public HiveVersion hiveVersion() {
        return metastore.version();
    }

    public Set<String> columnsWithDefaults(ObjectPath table) {
        return Constraints.defaults(
                metastore,
                table.getDatabaseName().toLowerCase(Locale.ROOT),
                table.getObjectName().toLowerCase(Locale.ROOT));
    }

    public MetastoreConnection metastore() {
        return metastore;
    }
}
