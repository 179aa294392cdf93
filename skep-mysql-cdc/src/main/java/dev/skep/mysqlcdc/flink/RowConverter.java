package dev.skep.mysqlcdc.flink;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_CHANGED;
import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_MISMATCH;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.capture.Layout;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import java.nio.charset.CharacterCodingException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one layout into rows of the declared table, or throws where a value would change. */
public final class RowConverter {
    private final Layout layout;
    private final Declaration declaration;
    private final List<RowType.RowField> fields;
    private final List<ColumnConversions.Conversion> conversions = new ArrayList<>();

    public RowConverter(Layout layout, Declaration declaration, ZoneId zone) {
        this.layout = layout;
        this.declaration = declaration;
        this.fields = declaration.columns().getFields();
        for (int i = 0; i < fields.size(); i++) {
            MysqlColumn column = layout.column(i).orElse(null);
            ColumnConversions.Conversion conversion = column == null
                    ? value -> null
                    : ColumnConversions.between(column.type(), fields.get(i).getType(), zone, layout);
            if (conversion == null) {
                throw mismatch(i, "cannot be read as", null);
            }
            conversions.add(conversion);
        }
    }

    public Layout layout() {
        return layout;
    }

    public GenericRowData convert(@Nullable Object[] values, RowKind kind, long second) {
        GenericRowData row = new GenericRowData(
                declaration.appendOnly() ? RowKind.INSERT : kind,
                fields.size() + declaration.metadata().size());
        for (int i = 0; i < fields.size(); i++) {
            Object value = layout.index(i) < 0 ? null : values[layout.index(i)];
            try {
                value = value == null ? null : conversions.get(i).apply(value);
            } catch (ArithmeticException | IllegalArgumentException | DateTimeException | CharacterCodingException e) {
                throw mismatch(i, "has a value that does not fit", e);
            } catch (NoSuchElementException e) {
                throw SOURCE_CHANGED.error(
                        e,
                        "the text of " + e.getMessage() + " of the column "
                                + fields.get(i).getName() + " of MySQL's table "
                                + layout.schema().name() + " is not known",
                        "MySQL shows a member with a character such as an emoji only in rows that have it, and none had.",
                        START_OVER);
            }
            if (value == null && !fields.get(i).getType().isNullable()) {
                throw SOURCE_MISMATCH.error(
                        "the column " + fields.get(i).getName() + " of MySQL's table "
                                + layout.schema().name() + " has a NULL or a zero date, but is declared NOT NULL",
                        "Declare it without NOT NULL, or a date as STRING, and run the job again.");
            }
            row.setField(i, value);
        }
        MysqlTableName table = layout.schema().name();
        int place = fields.size();
        for (String key : declaration.metadata()) {
            row.setField(
                    place++,
                    switch (key) {
                        case "table_name" -> StringData.fromString(table.table());
                        case "database_name" -> StringData.fromString(table.database());
                        case "op_ts" -> TimestampData.fromEpochMillis(second * 1000);
                        case "row_kind" -> StringData.fromString(kind.shortString());
                        default -> throw new IllegalArgumentException(key);
                    });
        }
        return row;
    }

    private SourceException mismatch(int field, String problem, @Nullable Exception cause) {
        MysqlColumn column = layout.column(field).orElseThrow();
        return SOURCE_MISMATCH.error(
                cause,
                "the column " + column.name() + " of MySQL's table "
                        + layout.schema().name() + " is " + column.type()
                        + ", and " + problem + " "
                        + fields.get(field).getType().copy(true).asSummaryString(),
                "Declare it as "
                        + ColumnConversions.holdingAll(column.type(), cause instanceof CharacterCodingException)
                        + ", see that the tables that the job writes can hold that, and run the job again.");
    }
}
