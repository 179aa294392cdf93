package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.table.SerDeColumns;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.TableChange;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** Changes a Hive table's data columns, and refuses a change that would shift old values into other columns unasked. */
final class ColumnChanges {
    private final Table table;
    private final List<FieldSchema> columns;

    /** Works on the given table. */
    ColumnChanges(Table table) {
        this.table = table;
        if (SerDeColumns.areInAvroSchema(table)) {
            throw refused(
                    "They come from its Avro schema. Change avro.schema.literal, or the file at avro.schema.url.");
        }
        this.columns = new ArrayList<>(table.getSd().getCols());
        table.getSd().setCols(columns);
    }

    /** In Flink's syntax, a column keeps its values. Returns whether the change was one of columns. */
    boolean apply(TableChange change, HiveVersion hive) {
        TableName name = new TableName(table.getDbName(), table.getTableName());
        if (change instanceof TableChange.AddColumn add) {
            FieldSchema added = fieldOf(name, add.getColumn());
            add(List.of(added));
            moveByName(added.getName(), add.getPosition());
        } else if (change instanceof TableChange.ModifyColumn modify) {
            FieldSchema changed = fieldOf(
                    name,
                    modify.getNewColumn()
                            .copy(modify.getNewColumn().getDataType().nullable()));
            if (modify.getOldColumn().getDataType().getLogicalType().isNullable()
                    != modify.getNewColumn().getDataType().getLogicalType().isNullable()) {
                throw refused("Skep does not add or remove NOT NULL.");
            }
            // Flink reports each aspect of one MODIFY as a change of its own, from the old column.
            FieldSchema merged =
                    columns.get(indexOf(modify.getOldColumn().getName())).deepCopy();
            if (change instanceof TableChange.ModifyColumnName) {
                requireByPosition(changed.getName(), hive);
                merged.setName(changed.getName());
            } else if (change instanceof TableChange.ModifyColumnComment) {
                merged.setComment(changed.getComment());
            } else if (!(change instanceof TableChange.ModifyColumnPosition)) {
                merged.setType(changed.getType());
            }
            change(modify.getOldColumn().getName(), merged);
            moveByName(merged.getName(), modify.getNewPosition());
        } else if (change instanceof TableChange.DropColumn drop) {
            int index = indexOf(drop.getColumnName());
            requireNotBucketed(index);
            // Even the last: its values would come back in the next column to be added.
            requireByName(false);
            columns.remove(index);
        } else {
            return false;
        }
        return true;
    }

    private FieldSchema fieldOf(TableName name, Column column) {
        if (!column.isPhysical() || !column.getDataType().getLogicalType().isNullable()) {
            throw refused("A new column must be a stored one that can be NULL, as it is in the old rows.");
        }
        return new FieldSchema(
                column.getName().toLowerCase(Locale.ROOT),
                new HiveTypeNames(name, column.getName())
                        .of(column.getDataType().getLogicalType()),
                column.getComment().orElse(null));
    }

    private void moveByName(String column, TableChange.@Nullable ColumnPosition position) {
        if (position != null) {
            List<FieldSchema> before = List.copyOf(columns);
            move(column, position instanceof TableChange.After after ? after.column() : "");
            requireByName(before.equals(columns));
        }
    }

    private void requireByName(boolean harmless) {
        if (!harmless && (!findsByName() || table.getPartitionKeysSize() > 0)) {
            throw refused("Its files or partitions are read by position, so their values would land in other columns.");
        }
    }

    private void requireByPosition(String newName, HiveVersion hive) {
        boolean orcByPosition = Boolean.parseBoolean(table.getParameters()
                .getOrDefault("orc.force.positional.evolution", String.valueOf(hive == HiveVersion.HIVE_4)));
        if (findsByName() || (isOrc() && !orcByPosition)) {
            throw refused(
                    "Its files are read by name, so the old values would be NULL under the name " + newName + ".");
        }
    }

    private boolean findsByName() {
        return StorageFormat.of(table.getSd())
                        .filter(format -> format == StorageFormat.JSON || format == StorageFormat.PARQUET)
                        .isPresent()
                && !Boolean.parseBoolean(table.getParameters().get("parquet.column.index.access"));
    }

    private boolean isOrc() {
        return StorageFormat.of(table.getSd()).equals(Optional.of(StorageFormat.ORC));
    }

    void add(List<FieldSchema> added) {
        for (FieldSchema column : added) {
            requireNewName(column.getName());
            columns.add(column);
        }
    }

    void change(String old, FieldSchema changed) {
        int index = indexOf(old);
        FieldSchema before = columns.get(index);
        if (!before.getName().equals(changed.getName())) {
            requireNewName(changed.getName());
        }
        if (!before.getName().equals(changed.getName()) || !before.getType().equals(changed.getType())) {
            requireNotBucketed(index);
        }
        columns.set(
                index,
                new FieldSchema(
                        changed.getName(),
                        changed.getType(),
                        changed.isSetComment() ? changed.getComment() : before.getComment()));
    }

    /** After the empty name is first. */
    void move(String column, String after) {
        int from = indexOf(column);
        FieldSchema moved = columns.remove(from);
        int to = after.isEmpty() ? 0 : indexOf(after) + 1;
        if (to != from && isOrc()) {
            throw refused("Hive does not reorder the columns of ORC tables.");
        }
        columns.add(to, moved);
    }

    void replace(List<FieldSchema> replacements) {
        if (replacements.size() < columns.size() && isOrc()) {
            throw refused("Hive does not drop columns from ORC tables.");
        }
        for (int i = 0; i < columns.size(); i++) {
            FieldSchema old = columns.get(i);
            if (replacements.stream()
                    .noneMatch(column -> column.getName().equals(old.getName())
                            && column.getType().equals(old.getType()))) {
                requireNotBucketed(i);
            }
        }
        columns.clear();
        add(replacements);
    }

    private int indexOf(String column) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).getName().equalsIgnoreCase(column))
                .findFirst()
                .orElseThrow(() -> refused("It has no data column " + column + "."));
    }

    private void requireNewName(String column) {
        if (column.chars().anyMatch(c -> ".:,".indexOf(c) >= 0)) {
            throw refused("Hive cannot use the column name " + column + ". Leave out dots, colons and commas.");
        }
        if (Stream.concat(columns.stream(), table.getPartitionKeys().stream())
                .anyMatch(field -> field.getName().equalsIgnoreCase(column))) {
            throw refused("It has a column " + column + " already.");
        }
    }

    private void requireNotBucketed(int index) {
        if (table.getSd().getBucketCols().stream().anyMatch(columns.get(index).getName()::equalsIgnoreCase)) {
            throw refused("Its buckets depend on " + columns.get(index).getName() + ".");
        }
    }

    private SkepException refused(String reason) {
        return new SkepException(
                ErrorCode.UNSUPPORTED_OPERATION,
                "cannot change the columns of %s.%s".formatted(table.getDbName(), table.getTableName()),
                reason);
    }
}
