package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.key.TableKey;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.RowPacker;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Takes the key and the version out of a row. */
final class RowKeys {
    private final HiveTable table;
    private final RowType rowType;
    private final int[] fields;
    private final List<RowData.FieldGetter> getters;
    private final int versionField;
    private final RowPacker packer;

    RowKeys(HiveTable table, RowType rowType, TableKey key) {
        this.table = table;
        this.rowType = rowType;
        this.fields = key.columns().stream().mapToInt(table::indexOf).toArray();
        this.getters = IntStream.range(0, rowType.getFieldCount())
                .mapToObj(i -> RowData.createFieldGetter(rowType.getTypeAt(i).copy(true), i))
                .toList();
        this.versionField = key.version() == null ? -1 : table.indexOf(key.version());
        this.packer = new RowPacker(type());
    }

    RowType type() {
        return RowType.of(Arrays.stream(fields).mapToObj(rowType::getTypeAt).toArray(LogicalType[]::new));
    }

    /** Equal for rows whose keys Hive takes for equal. It is reused by the next call. */
    RowData key(RowData row) {
        GenericRowData key = new GenericRowData(fields.length);
        for (int i = 0; i < fields.length; i++) {
            Object value = getters.get(fields[i]).getFieldOrNull(row);
            if (value == null) {
                throw new SkepException(
                        ErrorCode.VALUE_DOES_NOT_FIT,
                        "a row for %s has NULL in its key column %s"
                                .formatted(table.name(), rowType.getFieldNames().get(fields[i])),
                        "No later change could name that row. Filter it out, or give it a key.");
            }
            boolean padded = rowType.getTypeAt(fields[i]).is(LogicalTypeRoot.CHAR);
            key.setField(i, padded ? StringData.fromString(StringUtils.stripEnd(value.toString(), " ")) : value);
        }
        return packer.pack(key);
    }

    RowData copyOfKey(RowData row) {
        return packer.copy(key(row));
    }

    boolean hasVersions() {
        return versionField >= 0;
    }

    @Nullable
    Object version(RowData row) {
        return hasVersions() ? getters.get(versionField).getFieldOrNull(row) : null;
    }

    /** NULL is the lowest version. */
    @SuppressWarnings("unchecked") // Both are of one column, whose type has an order.
    boolean isOlder(RowData row, RowData other) {
        Object version = version(row);
        Object otherVersion = version(other);
        return otherVersion != null && (version == null || ((Comparable<Object>) version).compareTo(otherVersion) < 0);
    }

    /** The row with nothing but its key and version. */
    RowData bare(RowData row) {
        GenericRowData bare = new GenericRowData(rowType.getFieldCount());
        for (int field : fields) {
            bare.setField(field, getters.get(field).getFieldOrNull(row));
        }
        if (hasVersions()) {
            bare.setField(versionField, version(row));
        }
        return bare;
    }
}
