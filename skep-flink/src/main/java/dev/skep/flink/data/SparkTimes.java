package dev.skep.flink.data;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.SparkTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.flink.compat.LogicalTypes;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Stops at a time that Spark would misread in an ORC file. Spark's reader converts to the Julian calendar before 1582,
 * by the day in UTC, so east of there the start of year 1 comes back as that of year 2.
 */
public final class SparkTimes {
    /** The Julian calendar has no days from this one up to the Gregorian's first. */
    private static final long FIRST_MISSING_DAY = LocalDate.of(1582, 10, 5).toEpochDay();

    private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();

    private final HiveTable table;

    private SparkTimes(HiveTable table) {
        this.table = table;
    }

    /** Checks a row that is to be written to the table. It does nothing unless Spark made the table, as ORC. */
    public static Consumer<RowData> checkOf(HiveTable table, LogicalType rowType) {
        if (table.encoding().format() != StorageFormat.ORC || !SparkTable.isMadeBySpark(table.parameters())) {
            return row -> {};
        }
        SparkTimes times = new SparkTimes(table);
        List<LogicalType> types =
                rowType.getChildren().subList(0, table.columns().size());
        return row -> times.checkFields(row, types);
    }

    private void checkFields(RowData row, List<LogicalType> types) {
        for (int i = 0; i < types.size(); i++) {
            if (!row.isNullAt(i) && types.get(i).isAnyOf(LogicalTypeFamily.DATETIME, LogicalTypeFamily.CONSTRUCTED)) {
                check(RowData.createFieldGetter(types.get(i), i).getFieldOrNull(row), types.get(i));
            }
        }
    }

    private void checkElements(ArrayData array, LogicalType type) {
        if (LogicalTypes.contains(type, LogicalTypeFamily.DATETIME)) {
            ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
            for (int i = 0; i < array.size(); i++) {
                check(getter.getElementOrNull(array, i), type);
            }
        }
    }

    private void check(@Nullable Object value, LogicalType type) {
        if (value instanceof RowData row) {
            checkFields(row, type.getChildren());
        } else if (value instanceof ArrayData array) {
            checkElements(array, type.getChildren().get(0));
        } else if (value instanceof MapData map) {
            checkElements(map.keyArray(), type.getChildren().get(0));
            checkElements(map.valueArray(), type.getChildren().get(1));
        } else if (value instanceof TimestampData time
                && time.toLocalDateTime().toLocalDate().toEpochDay() <= FIRST_GREGORIAN_DAY) {
            throw misread("the timestamp " + time, "before 1582-10-16");
        } else if (value instanceof Integer day && day >= FIRST_MISSING_DAY && day < FIRST_GREGORIAN_DAY) {
            throw misread("the date " + LocalDate.ofEpochDay(day), "from 1582-10-05 to 1582-10-14");
        }
    }

    private SkepException misread(String value, String range) {
        return new SkepException(
                ErrorCode.VALUE_DOES_NOT_FIT,
                "cannot write %s to %s, a table of Spark's".formatted(value, table.name()),
                "Spark may read such a value " + range + " back from ORC as another. Change it in the query.");
    }
}
