package dev.skep.flink.compat;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** Flink's own type information and serializer for rows. Savepoints name that serializer. */
public final class RowTypes {
    private RowTypes() {}

    public static TypeInformation<RowData> information(RowType type) {
        return InternalTypeInfo.of(type);
    }

    public static TypeSerializer<RowData> serializer(RowType type) {
        return new RowDataSerializer(type);
    }
}
