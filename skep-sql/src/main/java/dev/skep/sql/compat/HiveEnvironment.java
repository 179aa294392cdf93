package dev.skep.sql.compat;

import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.SparkTable;
import dev.skep.core.table.SqlText;
import dev.skep.flink.catalog.MetastoreCatalog;
import dev.skep.flink.sink.SinkKeys;
import dev.skep.hiveql.flink.HeldTypes;
import dev.skep.hiveql.flink.HiveGenerator;
import dev.skep.hiveql.flink.HiveModule;
import dev.skep.hiveql.function.Builtins;
import dev.skep.hiveql.function.ForeignFunctions;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.translate.TranslationContext;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Release;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedFunction;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.functions.FunctionIdentifier;
import org.apache.flink.table.types.logical.LogicalType;

/** Shows the translator a session, for one statement. The catalog is that of the names which give none. */
final class HiveEnvironment implements TranslationContext {
    private final TableEnvironmentInternal planner;
    private final CatalogManager catalogs;
    private final FunctionCatalog functions;
    private final Map<String, MetastoreCatalog> metastores;
    private final String catalog;
    private final Release release;
    private final boolean inHiveQl;
    private final Map<List<String>, Set<String>> keysWithDefault = new HashMap<>();
    private final Map<String, Optional<Function>> knownFunctions = new HashMap<>();

    /** @param inHiveQl false for a view of Hive's that a statement of Flink's dialect reads */
    HiveEnvironment(
            TableEnvironmentInternal planner,
            FunctionCatalog functions,
            Map<String, MetastoreCatalog> metastores,
            String catalog,
            Release release,
            boolean inHiveQl) {
        this.inHiveQl = inHiveQl;
        this.metastores = metastores;
        this.planner = planner;
        this.catalogs = planner.getCatalogManager();
        this.functions = functions;
        this.catalog = catalog;
        this.release = release;
    }

    @Override
    public Release release() {
        return release;
    }

    @Override
    public boolean isStreaming() {
        return planner.getConfig().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
    }

    @Override
    public Optional<String> setting(String key) {
        return planner.getConfig()
                .getOptional(ConfigOptions.key(key).stringType().noDefaultValue());
    }

    @Override
    public String currentDatabase() {
        return catalogs.getCurrentDatabase();
    }

    private ObjectIdentifier qualified(List<String> path) {
        int last = path.size() - 1;
        return ObjectIdentifier.of(
                last == 2 ? path.get(0) : catalog, last == 0 ? currentDatabase() : path.get(last - 1), path.get(last));
    }

    /** The metastore takes a name in any case, and Flink's temporary tables do not. */
    @Override
    public Optional<Table> table(List<String> path) {
        ObjectIdentifier written = qualified(path);
        String database = written.getDatabaseName();
        Set<String> temporary = path.size() > 1 ? Set.of() : catalogs.listTemporaryTables();
        String name = temporary.contains(written.getObjectName())
                ? written.getObjectName()
                : temporary.stream()
                        .filter(written.getObjectName()::equalsIgnoreCase)
                        .findFirst()
                        .orElse(written.getObjectName());
        return catalogs.getTable(ObjectIdentifier.of(written.getCatalogName(), database, name))
                .map(table -> new Table(
                        table.getIdentifier().toList(),
                        columns(table.getResolvedSchema()),
                        table.getResolvedTable() instanceof ResolvedCatalogTable stored
                                ? stored.getPartitionKeys()
                                : List.of(),
                        table.isTemporary() && !table.getTable().getOptions().equals(OnlyRehearsed.OPTIONS)));
    }

    static List<Column> columns(ResolvedSchema schema) {
        return schema.getColumns().stream()
                .map(column -> {
                    LogicalType own = column.getDataType().getLogicalType().copy(true);
                    try {
                        Type type = HeldTypes.toHive(own);
                        String spelled = own.asSerializableString();
                        return new Column(
                                column.getName(),
                                type,
                                spelled,
                                spelled.equals(
                                        HeldTypes.toFlink(type).getLogicalType().asSerializableString()),
                                column.isPersisted());
                    } catch (Misuse noSuchType) {
                        return new Column(column.getName(), null, own.asSummaryString(), false, column.isPersisted());
                    }
                })
                .toList();
    }

    @Override
    public Optional<Function> function(String name) {
        return knownFunctions.computeIfAbsent(name, this::lookUp);
    }

    @Override
    public Optional<Function> temporaryFunction(String name) {
        return functions.hasTemporarySystemFunction(name) ? described(UnresolvedIdentifier.of(name)) : Optional.empty();
    }

    private Optional<Function> lookUp(String name) {
        return described(UnresolvedIdentifier.of(qualified(List.of(name.split("\\.", 2)))))
                .or(() -> ForeignFunctions.find()
                        .flatMap(bridge -> bridge.builtin(name))
                        .flatMap(builtin -> {
                            functions.registerTemporarySystemFunction(
                                    "hive$" + name, HiveModule.function(name, builtin, release), true);
                            return temporaryFunction("hive$" + name);
                        }));
    }

    private Optional<Function> described(UnresolvedIdentifier name) {
        return functions
                .lookupFunction(name)
                .map(found -> new Function(
                        found.getIdentifier().map(FunctionIdentifier::toList).orElseThrow().stream()
                                .map(SqlText::name)
                                .collect(Collectors.joining(".")),
                        switch (found.getDefinition().getKind()) {
                            case TABLE, ASYNC_TABLE -> Kind.TABLE;
                            case AGGREGATE -> Kind.LIST;
                            default -> Kind.SCALAR;
                        }));
    }

    @Override
    public List<Column> columnsOf(String flinkQuery) {
        try {
            return columns(planner.sqlQuery(flinkQuery).getResolvedSchema());
        } catch (ValidationException e) {
            throw new Misuse(String.valueOf(ExceptionUtils.getRootCause(e).getMessage()), e);
        }
    }

    @Override
    public Function outer(String name) {
        return Stream.of(
                        UnresolvedIdentifier.of(name),
                        UnresolvedIdentifier.of(qualified(List.of(name.split("\\.", 2)))),
                        UnresolvedIdentifier.of("hive$" + name))
                .flatMap(identifier -> functions.lookupFunction(identifier).stream())
                .map(ContextResolvedFunction::getDefinition)
                .filter(HiveGenerator.class::isInstance)
                .findFirst()
                .flatMap(found -> {
                    String variant = "hive$" + name + Builtins.OUTER;
                    functions.dropTemporarySystemFunction(variant, true);
                    functions.registerTemporarySystemFunction(variant, ((HiveGenerator) found).outer(), false);
                    return temporaryFunction(variant);
                })
                .orElseThrow(() -> new Misuse("OUTER is supported only with a function that is written for Hive"));
    }

    @Override
    public boolean hasDefaultPartition(Table table, String key) {
        return inHiveQl
                && keysWithDefault
                        .computeIfAbsent(table.path(), unused -> keysWithDefault(table))
                        .contains(key);
    }

    private Set<String> keysWithDefault(Table table) {
        MetastoreCatalog metastore = metastores.get(table.path().get(0));
        if (metastore == null || table.temporary()) {
            return Set.of();
        }
        ObjectPath path = new ObjectPath(table.path().get(1), table.path().get(2));
        try {
            if (SparkTable.isDataSource(metastore.getTable(path).getOptions())) {
                return Set.of();
            }
            return metastore.listPartitions(path).stream()
                    .flatMap(partition -> partition.getPartitionSpec().entrySet().stream())
                    .filter(part -> PartitionNames.DEFAULT_VALUE.equals(part.getValue()))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
        } catch (TableNotExistException | TableNotPartitionedException onlyRehearsed) {
            return Set.of();
        }
    }

    @Override
    public boolean hasKey(Table table) {
        List<String> path = table.path();
        return catalogs.getTable(ObjectIdentifier.of(path.get(0), path.get(1), path.get(2)))
                .filter(found -> found.getResolvedSchema().getPrimaryKey().isPresent()
                        || !SinkKeys.undeclared(found.getTable().getOptions()).isEmpty())
                .isPresent();
    }

    @Override
    public Set<String> columnsWithDefaults(Table table) {
        MetastoreCatalog metastore = metastores.get(table.path().get(0));
        return metastore == null || table.temporary()
                ? Set.of()
                : metastore.columnsWithDefaults(
                        new ObjectPath(table.path().get(1), table.path().get(2)));
    }
}
