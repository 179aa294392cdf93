package dev.skep.server.session.compat;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;

/** Flink's own binary form of rows. */
public final class InternalRows {
    private InternalRows() {}

    /** A serializer that keeps each row's kind. It is not safe for use by several threads. */
    public static TypeSerializer<RowData> serializer(ResolvedSchema schema) {
        return InternalSerializers.create(schema.toSourceRowDataType().getLogicalType());
    }
}
