package dev.skep.doris.compat;

import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.JsonRowDataSerializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.FlinkRuntimeException;

/** Writes rows as JSON objects, with the serializer of Flink's {@code json} format. */
public final class JsonRows {
    private JsonRows() {}

    /** Timestamps are in SQL's form, and decimals have no exponent. */
    public static SerializationSchema<RowData> open(RowType fields, WriterInitContext context) {

        JsonRowDataSerializationSchema json = new JsonRowDataSerializationSchema(
                fields, TimestampFormat.SQL, JsonFormatOptions.MapNullKeyMode.FAIL, "", true, false);
        try {
            json.open(context.asSerializationSchemaInitializationContext());
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
        }
        return json;
    }
}
