package dev.skep.sql.compat;

import dev.skep.core.metastore.DatabaseDefinition;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.catalog.FlinkTables;
import dev.skep.hiveql.translate.TranslationContext;
import dev.skep.hiveql.translate.Translator;
import dev.skep.hiveql.tree.Type;
import dev.skep.sql.layout.Masking;
import dev.skep.sql.layout.SessionObjects;
import dev.skep.sql.layout.ShownTable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.internal.ShowCreateUtil;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;

/** Shows Hive's layout a session. A table of Hive's comes straight from its metastore, so one that Flink cannot read is shown too. */
record CatalogContents(Planners planners, SessionCatalogs registry, FunctionCatalog functionCatalog)
        implements SessionObjects {
    private CatalogManager catalogs() {
        return planners.catalogs();
    }

    @Override
    public String currentDatabase() {
        return catalogs().getCurrentDatabase();
    }

    @Override
    public Collection<String> databases() {
        return catalogs().getCatalogOrError(catalogs().getCurrentCatalog()).listDatabases();
    }

    @Override
    public Optional<DatabaseDefinition> database(List<String> name) {
        String catalog = name.size() > 1 ? name.get(0) : catalogs().getCurrentCatalog();
        String database = name.get(name.size() - 1);
        Optional<MetastoreConnection> metastore = registry.metastoreOf(catalog);
        if (metastore.isPresent()) {
            return new Databases(metastore.get()).find(database.toLowerCase(Locale.ROOT));
        }
        return catalogs().getCatalog(catalog).flatMap(other -> {
            try {
                CatalogDatabase found = other.getDatabase(database);
                DatabaseDefinition definition = DatabaseDefinition.named(database);
                definition.setComment(found.getComment());
                definition.setParameters(found.getProperties());
                return Optional.of(definition);
            } catch (DatabaseNotExistException e) {
                return Optional.empty();
            }
        });
    }

    @Override
    public Collection<String> tables(String database) {
        return catalogs().listTables(catalogs().getCurrentCatalog(), database);
    }

    @Override
    public Collection<String> views(String database) {
        return catalogs().listViews(catalogs().getCurrentCatalog(), database);
    }

    @Override
    public Optional<ShownTable> table(List<String> name) {
        ObjectIdentifier identifier = catalogs().qualifyIdentifier(UnresolvedIdentifier.of(spelled(name)));
        Optional<MetastoreConnection> metastore = registry.metastoreOf(identifier.getCatalogName());
        if (metastore.isEmpty() || catalogs().isTemporaryTable(identifier)) {
            return ofFlink(identifier, Optional.empty());
        }
        return new Tables(metastore.get())
                .find(new TableName(identifier.getDatabaseName(), identifier.getObjectName()))
                .flatMap(stored -> FlinkTables.isFlinkOnly(stored)
                        ? ofFlink(identifier, Optional.of(stored))
                        : Optional.of(new ShownTable.OfHive(stored, metastore.get())));
    }

    /** HiveQL takes a name in any case, and Flink's temporary tables do not. */
    private List<String> spelled(List<String> name) {
        Collection<String> temporary = catalogs().listTemporaryTables();
        if (name.size() > 1 || temporary.contains(name.get(0))) {
            return name;
        }
        return temporary.stream()
                .filter(name.get(0)::equalsIgnoreCase)
                .findFirst()
                .map(List::of)
                .orElse(name);
    }

    private Optional<ShownTable> ofFlink(ObjectIdentifier name, Optional<TableDefinition> stored) {
        return planners.resolvingCatalogs().getTable(name).map(found -> {
            TableDefinition definition = stored.orElseGet(() -> definitionOf(name, found.getResolvedTable()));
            definition.storage().setColumns(columnsOf(found.getResolvedSchema()));
            return new ShownTable.OfFlink(definition, ddlOf(found));
        });
    }

    private static TableDefinition definitionOf(ObjectIdentifier name, ResolvedCatalogBaseTable<?> table) {
        TableDefinition definition = TableDefinition.of(
                new TableName(name.getDatabaseName(), name.getObjectName()),
                table instanceof ResolvedCatalogView ? TableDefinition.Type.VIEW : TableDefinition.Type.EXTERNAL,
                StorageDefinition.withoutSerde("", ""),
                List.of(),
                table.getOptions());
        if (table instanceof ResolvedCatalogView view) {
            definition.setQuery(view.getOriginalQuery(), view.getExpandedQuery());
        }
        return definition;
    }

    /** A type that Hive lacks keeps Flink's name. */
    private static List<FieldDefinition> columnsOf(ResolvedSchema schema) {
        List<TranslationContext.Column> columns = HiveEnvironment.columns(schema);
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new FieldDefinition(
                        columns.get(i).name(),
                        Optional.ofNullable(columns.get(i).type())
                                .map(Type::spelling)
                                .orElse(columns.get(i).flinkType().toLowerCase(Locale.ROOT)),
                        schema.getColumns().get(i).getComment().orElse(null)))
                .toList();
    }

    /** What Flink's SHOW CREATE TABLE gives, but without passwords. Empty if there is no such table. */
    Optional<String> ddlOf(ObjectIdentifier table) {
        return planners.resolvingCatalogs().getTable(table).map(this::ddlOf);
    }

    private String ddlOf(ContextResolvedTable found) {
        ResolvedCatalogBaseTable<?> table = found.getResolvedTable();
        if (table instanceof ResolvedCatalogView) {
            return ShowCreateUtil.buildShowCreateViewRow(table, found.getIdentifier(), found.isTemporary());
        }
        ResolvedCatalogTable plain = table instanceof ResolvedCatalogMaterializedTable materialized
                ? materialized.toResolvedCatalogTable()
                : (ResolvedCatalogTable) table;
        return ShowCreateUtil.buildShowCreateTableRow(
                plain.copy(Masking.of(plain.getOptions())),
                found.getIdentifier(),
                found.isTemporary(),
                catalogs().getSqlFactory());
    }

    @Override
    public Collection<String> functions() {
        List<String> names = new ArrayList<>(Translator.functionNames());
        for (String database : databases()) {
            functionCatalog
                    .getUserDefinedFunctions(catalogs().getCurrentCatalog(), database)
                    .forEach(function -> names.add(
                            function.getSimpleName().orElseGet(() -> database + "." + function.getFunctionName())));
        }
        // The translator registers the bridge's functions under such names.
        names.removeIf(name -> name.startsWith("hive$"));
        return names;
    }

    @Override
    public ZoneId zone() {
        return planners.zone();
    }
}
