package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.SerDeColumns;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.TableChange;
import org.jspecify.annotations.Nullable;

/** Changes a Hive table's data columns, and refuses a change that would shift old values into other columns unasked. */
final class ColumnChanges {
    private final TableDefinition table;
    private final List<FieldDefinition> columns;

    /** Works on the given table. */
    ColumnChanges(TableDefinition table) {
        this.table = table;
        if (SerDeColumns.areInAvroSchema(table)) {
            throw refused(
                    "They come from its Avro schema. Change avro.schema.literal, or the file at avro.schema.url.");
        }
        this.columns = new ArrayList<>(table.storage().columns());
    }

    /** In Flink's syntax, a column keeps its values. Returns whether the change was one of columns. */
    boolean apply(TableChange change, HiveVersion hive) {
        TableName name = table.name();
        if (change instanceof TableChange.AddColumn add) {
            FieldDefinition added = fieldOf(name, add.getColumn());
            add(List.of(added));
            moveByName(added.name(), add.getPosition());
        } else if (change instanceof TableChange.ModifyColumn modify) {
            FieldDefinition changed = fieldOf(
                    name,
                    modify.getNewColumn()
                            .copy(modify.getNewColumn().getDataType().nullable()));
            if (modify.getOldColumn().getDataType().getLogicalType().isNullable()
                    != modify.getNewColumn().getDataType().getLogicalType().isNullable()) {
                throw refused("Skep does not add or remove NOT NULL.");
            }
            // Flink reports each aspect of one MODIFY as a change of its own, from the old column.
            FieldDefinition old = columns.get(indexOf(modify.getOldColumn().getName()));
            FieldDefinition merged = old;
            if (change instanceof TableChange.ModifyColumnName) {
                requireByPosition(changed.name(), hive);
                merged = new FieldDefinition(changed.name(), old.type(), old.comment());
            } else if (change instanceof TableChange.ModifyColumnComment) {
                merged = new FieldDefinition(old.name(), old.type(), changed.comment());
            } else if (!(change instanceof TableChange.ModifyColumnPosition)) {
                merged = new FieldDefinition(old.name(), changed.type(), old.comment());
            }
            change(modify.getOldColumn().getName(), merged);
            moveByName(merged.name(), modify.getNewPosition());
        } else if (change instanceof TableChange.DropColumn drop) {
            int index = indexOf(drop.getColumnName());
            requireNotBucketed(index);
            // Even the last: its values would come back in the next column to be added.
            requireByName(false);
            columns.remove(index);
            store();
        } else {
            return false;
        }
        return true;
    }

    private FieldDefinition fieldOf(TableName name, Column column) {
        if (!column.isPhysical() || !column.getDataType().getLogicalType().isNullable()) {
            throw refused("A new column must be a stored one that can be NULL, as it is in the old rows.");
        }
        return new FieldDefinition(
                column.getName().toLowerCase(Locale.ROOT),
                new HiveTypeNames(name, column.getName())
                        .of(column.getDataType().getLogicalType()),
                column.getComment().orElse(null));
    }

    private void moveByName(String column, TableChange.@Nullable ColumnPosition position) {
        if (position != null) {
            List<FieldDefinition> before = List.copyOf(columns);
            move(column, position instanceof TableChange.After after ? after.column() : "");
            requireByName(before.equals(columns));
        }
    }

    private void requireByName(boolean harmless) {
        if (!harmless && (!findsByName() || table.isPartitioned())) {
            throw refused("Its files or partitions are read by position, so their values would land in other columns.");
        }
    }

    private void requireByPosition(String newName, HiveVersion hive) {
        boolean orcByPosition = Boolean.parseBoolean(table.parameters()
                .getOrDefault("orc.force.positional.evolution", String.valueOf(hive == HiveVersion.HIVE_4)));
        if (findsByName() || (isOrc() && !orcByPosition)) {
            throw refused(
                    "Its files are read by name, so the old values would be NULL under the name " + newName + ".");
        }
    }

    private boolean findsByName() {
        return StorageFormat.of(table.storage())
                        .filter(format -> format == StorageFormat.JSON || format == StorageFormat.PARQUET)
                        .isPresent()
                && !Boolean.parseBoolean(table.parameters().get("parquet.column.index.access"));
    }

    private boolean isOrc() {
        return StorageFormat.of(table.storage()).equals(Optional.of(StorageFormat.ORC));
    }

    void add(List<FieldDefinition> added) {
        for (FieldDefinition column : added) {
            requireNewName(column.name());
            columns.add(column);
        }
        store();
    }

    void change(String old, FieldDefinition changed) {
        int index = indexOf(old);
        FieldDefinition before = columns.get(index);
        if (!before.name().equals(changed.name())) {
            requireNewName(changed.name());
        }
        if (!before.name().equals(changed.name()) || !before.type().equals(changed.type())) {
            requireNotBucketed(index);
        }
        columns.set(
                index,
                new FieldDefinition(
                        changed.name(),
                        changed.type(),
                        changed.comment() != null ? changed.comment() : before.comment()));
        store();
    }

    /** After the empty name is first. */
    void move(String column, String after) {
        int from = indexOf(column);
        FieldDefinition moved = columns.remove(from);
        int to = after.isEmpty() ? 0 : indexOf(after) + 1;
        if (to != from && isOrc()) {
            throw refused("Hive does not reorder the columns of ORC tables.");
        }
        columns.add(to, moved);
        store();
    }

    void replace(List<FieldDefinition> replacements) {
        if (replacements.size() < columns.size() && isOrc()) {
            throw refused("Hive does not drop columns from ORC tables.");
        }
        for (int i = 0; i < columns.size(); i++) {
            FieldDefinition old = columns.get(i);
            if (replacements.stream()
                    .noneMatch(column ->
                            column.name().equals(old.name()) && column.type().equals(old.type()))) {
                requireNotBucketed(i);
            }
        }
        columns.clear();
        add(replacements);
    }

    private void store() {
        table.storage().setColumns(columns);
    }

    private int indexOf(String column) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).name().equalsIgnoreCase(column))
                .findFirst()
                .orElseThrow(() -> refused("It has no data column " + column + "."));
    }

    private void requireNewName(String column) {
        if (column.chars().anyMatch(c -> ".:,".indexOf(c) >= 0)) {
            throw refused("Hive cannot use the column name " + column + ". Leave out dots, colons and commas.");
        }
        if (Stream.concat(columns.stream(), table.partitionKeys().stream())
                .anyMatch(field -> field.name().equalsIgnoreCase(column))) {
            throw refused("It has a column " + column + " already.");
        }
    }

    private void requireNotBucketed(int index) {
        if (table.storage().bucketColumns().stream().anyMatch(columns.get(index).name()::equalsIgnoreCase)) {
            throw refused("Its buckets depend on " + columns.get(index).name() + ".");
        }
    }

    private SkepException refused(String reason) {
        return new SkepException(
                ErrorCode.UNSUPPORTED_OPERATION, "cannot change the columns of %s".formatted(table.name()), reason);
    }
}
