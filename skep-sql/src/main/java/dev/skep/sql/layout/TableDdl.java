package dev.skep.sql.layout;

import dev.skep.core.metastore.NamedConstraint;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the text of SHOW CREATE TABLE for a table or a view of Hive's. The blanks at the ends of its lines are Hive's too. */
final class TableDdl {
    private static final String HANDLER = "storage_handler";

    /** Parameters that have a clause of their own, or that tell of the table's data. */
    private static final Set<String> NO_PROPERTIES = Set.of(
            "comment",
            "EXTERNAL",
            "SORTBUCKETCOLSPREFIX",
            HANDLER,
            "created_with_ctas",
            "COLUMN_STATS_ACCURATE",
            "numFiles",
            "numFilesErasureCoded",
            "numPartitions",
            "numRows",
            "rawDataSize",
            "totalSize");

    /** The name of a struct's field, with the comma before it. */
    private static final Pattern FIELD = Pattern.compile("(,?)(?<=[<,])([^<>,:]++):");

    private final List<String> clauses = new ArrayList<>();
    private final ShownTable shown;
    private final TableDefinition table;
    private final StorageDefinition storage;

    TableDdl(ShownTable shown) {
        this.shown = shown;
        this.table = shown.definition();
        this.storage = table.storage();
    }

    /** @param withDatabase whether the table's name is to have its database's before it */
    String text(boolean withDatabase) {
        String name = withDatabase
                ? SqlText.name(table.name())
                : SqlText.name(table.name().table());
        if (table.isView()) {
            return "CREATE VIEW " + name + " AS " + table.expandedQuery();
        }
        clauses.add("CREATE %sTABLE %s(\n%s)"
                .formatted(
                        table.is(TableDefinition.Type.EXTERNAL) ? "EXTERNAL " : "",
                        name,
                        columns(shown.dataColumns())));
        if (table.parameters().containsKey("comment")) {
            clauses.add("COMMENT " + Escapes.literal(table.parameters().get("comment")));
        }
        if (table.isPartitioned()) {
            clauses.add("PARTITIONED BY ( \n" + columns(table.partitionKeys()) + ")");
        }
        buckets();
        format();
        if (storage.hasLocation()) {
            clauses.add("LOCATION\n  " + Escapes.literal(storage.location()));
        }
        Map<String, String> properties = new TreeMap<>(table.parameters());
        properties.keySet().removeAll(NO_PROPERTIES);
        if (!properties.isEmpty()) {
            clauses.add("TBLPROPERTIES (\n" + properties(properties, Escapes::literal) + ")");
        }
        shown.constraints().forEach(this::constraint);
        return String.join("\n", clauses);
    }

    private void buckets() {
        if (storage.bucketColumns().isEmpty()) {
            return;
        }
        clauses.add(storage.bucketColumns().stream()
                .map(SqlText::name)
                .collect(Collectors.joining(",\n  ", "CLUSTERED BY (\n  ", ")")));
        if (!storage.sortKeys().isEmpty()) {
            Stream<String> keys = storage.sortKeys().stream()
                    .map(key -> SqlText.name(key.column()) + (key.descending() ? " DESC" : " ASC"));
            clauses.add("SORTED BY ( \n" + list(keys) + ") ");
        }
        clauses.add("INTO " + storage.bucketCount() + " BUCKETS");
    }

    private void format() {
        Map<String, String> ofSerde = new TreeMap<>(storage.serdeParameters());
        String handler = table.parameters().get(HANDLER);
        clauses.add("ROW FORMAT SERDE \n  " + className(storage.serde()) + " ");
        if (handler == null) {
            ofSerde.remove("serialization.format", "1");
        } else {
            clauses.add("STORED BY \n  " + className(handler) + " ");
        }
        if (!ofSerde.isEmpty()) {
            clauses.add("WITH SERDEPROPERTIES ( \n" + properties(ofSerde, Escapes::asciiLiteral) + ") ");
        }
        if (handler == null) {
            clauses.add("STORED AS INPUTFORMAT \n  " + className(storage.inputFormat()) + " ");
            clauses.add("OUTPUTFORMAT \n  " + className(storage.outputFormat()));
        }
    }

    private void constraint(NamedConstraint constraint) {
        String columns = constraint.columns().stream().map(SqlText::name).collect(Collectors.joining(","));
        String name = SqlText.name(constraint.name());
        String change =
                switch (constraint.kind()) {
                    case PRIMARY_KEY -> "ADD CONSTRAINT %s PRIMARY KEY (%s)".formatted(name, columns);
                    case NOT_NULL ->
                        "CHANGE COLUMN %s %s %s CONSTRAINT %s NOT NULL"
                                .formatted(
                                        columns,
                                        columns,
                                        typeOf(constraint.columns().get(0)),
                                        name);
                };
        clauses.add("ALTER TABLE %s %s %s %s %s;"
                .formatted(
                        SqlText.name(table.name()),
                        change,
                        constraint.enabled() ? "ENABLE" : "DISABLE",
                        constraint.validated() ? "VALIDATE" : "NOVALIDATE",
                        constraint.reliedOn() ? "RELY" : "NORELY"));
    }

    private String typeOf(String column) {
        return shown.allColumns().stream()
                .filter(field -> field.name().equals(column))
                .map(FieldDefinition::type)
                .findFirst()
                .orElseThrow();
    }

    private static String columns(List<FieldDefinition> columns) {
        return list(columns.stream().map(column -> {
            String comment = column.comment();
            String type = FIELD.matcher(column.type())
                    .replaceAll(field -> Matcher.quoteReplacement(
                            (field.group(1).isEmpty() ? "" : ", ") + SqlText.name(field.group(2)) + ":"));
            return SqlText.name(column.name()) + " " + type
                    + (comment == null ? "" : " COMMENT " + Escapes.literal(comment));
        }));
    }

    private static String properties(Map<String, String> properties, UnaryOperator<String> literal) {
        return list(properties.entrySet().stream()
                .map(property -> Escapes.literal(property.getKey()) + "=" + literal.apply(property.getValue())));
    }

    private static String className(@Nullable String name) {
        return Escapes.literal(Objects.toString(name));
    }

    private static String list(Stream<String> items) {
        return items.collect(Collectors.joining(", \n  ", "  ", ""));
    }
}
