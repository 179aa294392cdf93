package dev.skep.core.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Carries an ALTER TABLE over into what Spark keeps about a {@link SparkTable}, or refuses it. */
public final class SparkChanges {
    private SparkChanges() {}

    /** Completes {@code after}, which is about to replace {@code before}. */
    public static void follow(TableDefinition before, TableDefinition after) {
        SparkTable.of(before).ifPresent(spark -> {
            StorageDefinition old = before.storage();
            StorageDefinition storage = after.storage();
            if (!old.location().equals(storage.location())) {
                setPath(after);
            }
            if (spark.hasHivesFormat()
                    && !SparkTable.of(after).map(SparkTable::hasHivesFormat).orElse(true)) {
                throw refused(before, "the format");
            }
            if (!old.columns().equals(storage.columns())) {
                followColumns(spark, old.columns(), after);
            }
        });
    }

    /** The metastore moves a managed table's directory when it renames the table, and leaves Spark's path behind. */
    public static Optional<TableDefinition> afterRename(TableDefinition before, TableDefinition renamed) {
        if (!SparkTable.isAtSparksPath(before.storage())
                || before.storage().location().equals(renamed.storage().location())) {
            return Optional.empty();
        }
        setPath(renamed);
        return Optional.of(renamed);
    }

    /** LIKE copies what Spark keeps about a table, with which Spark would read the original's files for the new table. */
    public static void dropIfCopied(Map<String, String> parameters, StorageDefinition storage) {
        if (SparkTable.isMadeBySpark(parameters) && !(storage.hasLocation() && SparkTable.isAtSparksPath(storage))) {
            parameters.keySet().removeIf(key -> key.startsWith(SparkTable.PREFIX));
            storage.serdeParameters().keySet().removeIf(SparkTable.PATH::equalsIgnoreCase);
        }
    }

    private static void setPath(TableDefinition table) {
        table.storage().serdeParameters().keySet().removeIf(SparkTable.PATH::equalsIgnoreCase);
        table.storage().serdeParameters().put(SparkTable.PATH, table.storage().location());
    }

    /** Spark's own ALTER TABLE can do no more to such a table's columns than add some and comment on them. */
    private static void followColumns(SparkTable spark, List<FieldDefinition> old, TableDefinition after) {
        if (spark.isHiddenFromHive()
                || !SparkTable.of(after).map(SparkTable::agreesOnColumns).orElse(true)
                || (spark.agreesOnColumns()
                        && !typesOf(old, spark).equals(typesOf(after.storage().columns(), spark)))) {
            throw refused(after, "the columns");
        }
        List<JsonNode> fields = new ArrayList<>(spark.schema().fields());
        if (fields.isEmpty()) {
            return;
        }
        List<FieldDefinition> stored = after.storage().columns();
        List<Column> columns = Column.allOf(after.name(), stored);
        for (int i = 0; i < stored.size(); i++) {
            if (i >= spark.columns().size()) {
                fields.add(i, SparkSchema.fieldOf(columns.get(i)));
            }
            if (stored.get(i).comment() != null) {
                ObjectNode commented = fields.get(i).deepCopy();
                commented
                        .withObjectProperty("metadata")
                        .put("comment", stored.get(i).comment());
                fields.set(i, commented);
            }
        }
        new SparkSchema(fields).storeIn(after.parameters());
    }

    /** With their lengths, which Spark's schema may lack. */
    private static List<String> typesOf(List<FieldDefinition> stored, SparkTable spark) {
        return stored.stream()
                .limit(spark.columns().size())
                .map(FieldDefinition::type)
                .toList();
    }

    private static SkepException refused(TableDefinition table, String what) {
        return new SkepException(
                ErrorCode.UNSUPPORTED_OPERATION,
                "cannot change %s of %s, a table of Spark's".formatted(what, table.name()),
                "Spark would not see the change. Skep can rename or move such a table, and add columns at its end.",
                "For anything else, create a new table and copy the rows.");
    }
}
