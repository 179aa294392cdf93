package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.data.RowIdColumn;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of an UPDATE, DELETE or MERGE say what to do.
 *
 * @param id the field that names the row to delete, unless it is NULL
 * @param columns how many of the first fields are a row to insert
 * @param inserts the field that says whether to insert it; -1 for always
 */
record RowEdits(int id, int columns, int inserts) implements Serializable {
    static final RowEdits DELETE = new RowEdits(0, 0, -1);

    private static final Column ID = Column.metadata(RowIdColumn.ID, DataTypes.STRING(), null, true);

    static void requirePossible(HiveTable table) {
        if (table.kind() != HiveTable.Kind.FULL_ACID) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot change rows of %s, which is not a full ACID table".formatted(table.name()))
                    .withAdvice("Rewrite it, or the partition, with INSERT OVERWRITE.");
        }
    }

    static SupportsRowLevelDelete.RowLevelDeleteInfo deleteInfo() {
        return new SupportsRowLevelDelete.RowLevelDeleteInfo() {
            @Override
            public Optional<List<Column>> requiredColumns() {
                return Optional.of(List.of(ID));
            }
        };
    }

    static SupportsRowLevelUpdate.RowLevelUpdateInfo updateInfo(ResolvedSchema table) {
        return new SupportsRowLevelUpdate.RowLevelUpdateInfo() {
            @Override
            public Optional<List<Column>> requiredColumns() {
                return Optional.of(Stream.concat(table.getColumns().stream(), Stream.of(ID))
                        .toList());
            }
        };
    }

    /** @param unique given if no inserted row may have the key of another */
    Consumer<RowData> into(StagingWriter writer, @Nullable RowKeys unique) {
        ProjectedRowData row = ProjectedRowData.from(IntStream.range(0, columns).toArray());
        return edit -> {
            if (!edit.isNullAt(id)) {
                writer.delete(RowIdColumn.parse(edit.getString(id)));
            }
            if (columns > 0 && (inserts < 0 || edit.getBoolean(inserts))) {
                writer.write(row.replaceRow(edit));
                if (unique != null && edit.isNullAt(id)) {
                    writer.noteNewKey(unique.bare(row));
                }
            }
        };
    }
}
