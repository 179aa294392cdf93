package dev.skep.sql.layout;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.DatabaseDefinition;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.hiveql.statement.HiveListing;
import dev.skep.jobs.Secrets;
import dev.skep.sql.engine.Rows;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Answers a SHOW or a DESCRIBE as HiveServer2 4.0 does. It starts no job, and changes nothing. */
public record HiveLayout(SessionObjects objects) {
    private static final List<String> OF_DATABASE = List.of(
            "db_name",
            "comment",
            "location",
            "managedlocation",
            "owner_name",
            "owner_type",
            "connector_name",
            "remote_dbname",
            "parameters");

    public Rows answer(HiveListing listing) {
        if (listing instanceof HiveListing.ShowDatabases show) {
            return names("database_name", objects.databases(), show.pattern());
        }
        if (listing instanceof HiveListing.ShowTables show) {
            String database = database(List.of(show.database().orElseGet(objects::currentDatabase)))
                    .name();
            return names(
                    "tab_name", show.onlyViews() ? objects.views(database) : objects.tables(database), show.pattern());
        }
        if (listing instanceof HiveListing.ShowFunctions show) {
            return names("tab_name", objects.functions(), show.pattern());
        }
        if (listing instanceof HiveListing.ShowColumns show) {
            Stream<String> names = table(show.table()).allColumns().stream().map(FieldDefinition::name);
            return TextRows.ofColumn("field", names.filter(LikePattern.ofColumns(show.pattern())));
        }
        if (listing instanceof HiveListing.ShowPartitions show) {
            Stream<String> names = ShownPartitions.of(table(show.table())).names(show.values());
            return TextRows.ofColumn("partition", names.limit(show.limit()));
        }
        if (listing instanceof HiveListing.ShowProperties show) {
            return properties(table(show.table()).definition(), show.key());
        }
        if (listing instanceof HiveListing.ShowCreateTable show) {
            return definition(show.table());
        }
        if (listing instanceof HiveListing.DescribeTable describe) {
            return new TableDescription(table(describe.table()), objects.zone()).answer(describe);
        }
        return describe((HiveListing.DescribeDatabase) listing);
    }

    private static Rows names(String column, Collection<String> names, Optional<String> pattern) {
        return TextRows.ofColumn(
                column,
                names.stream().filter(LikePattern.ofObjects(pattern)).distinct().sorted());
    }

    private static Rows properties(TableDefinition table, Optional<String> only) {
        TextRows rows = new TextRows(List.of("prpt_name", "prpt_value"));
        Map<String, String> properties = new TreeMap<>(table.parameters());
        only.ifPresent(key -> {
            properties.keySet().retainAll(List.of(key));
            if (properties.isEmpty()) {
                rows.add("Table %s does not have property: %s".formatted(table.name(), key));
            }
        });
        properties.forEach(rows::add);
        return rows;
    }

    private Rows definition(List<String> name) {
        ShownTable table = table(name);
        String text =
                table instanceof ShownTable.OfFlink flink ? flink.ddl() : new TableDdl(table).text(name.size() > 1);
        return TextRows.ofColumn("createtab_stmt", Secrets.hide(text).lines());
    }

    private Rows describe(HiveListing.DescribeDatabase statement) {
        DatabaseDefinition database = database(statement.database());
        List<String> cells = new ArrayList<>();
        Stream.of(
                        database.name(),
                        Escapes.readable(Objects.toString(database.comment(), "")),
                        database.location(),
                        database.managedLocation(),
                        database.owner(),
                        database.ownerType(),
                        "",
                        "")
                .forEach(cell -> cells.add(Objects.toString(cell, "")));
        if (statement.extended()) {
            Map<String, String> properties = new TreeMap<>(Masking.of(database.parameters()));
            cells.add(properties.isEmpty() ? "" : properties.toString());
        }
        TextRows rows = new TextRows(OF_DATABASE.subList(0, cells.size()));
        rows.add(cells.toArray(String[]::new));
        return rows;
    }

    private DatabaseDefinition database(List<String> name) {
        return objects.database(name)
                .orElseThrow(() -> notFound(10072, "Database does not exist: " + String.join(".", name)));
    }

    /** PyHive looks for the name as it has written it. Hive 4 puts the database before a bare one, and PyHive misses that. */
    private ShownTable table(List<String> name) {
        return objects.table(name).orElseThrow(() -> {
            if (name.size() > 1) {
                database(name.subList(0, name.size() - 1));
            }
            return notFound(10001, "Table not found " + String.join(".", name));
        });
    }

    /** With Hive's number and wording, by which clients tell a missing object from other failures. */
    static SkepException notFound(int number, String wording) {
        return new SkepException(ErrorCode.TABLE_NOT_FOUND, "SemanticException [Error " + number + "]: " + wording);
    }
}
