package dev.skep.ingest.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrictFormatTest {
    private static final ClassLoader LOADER = StrictFormatTest.class.getClassLoader();
    private static final ResolvedSchema SCHEMA =
            ResolvedSchema.of(Column.physical("id", DataTypes.INT()), Column.physical("v", DataTypes.STRING()));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            debezium-json | schema-include | false | {"op":"u","before":{"id":1},"after":{"id":1,"v":"a"},"ts_ms":5,"source":{"ts_ms":4,"db":"d","schema":"s","table":"t","gtid":null}}
            debezium-json | schema-include | true  | {"schema":{"type":"struct"},"payload":{"op":"c","after":{"id":1},"ts_ms":5,"source":{"db":"d"}}}
            debezium-json | schema-include | false | {"op":"d","before":{"id":1}}
            canal-json    | table.include  | t.*   | {"type":"UPDATE","data":[{"id":"1","v":"b"}],"old":[{"v":"a"}],"database":"d","table":"t1","sqlType":{"id":4},"pkNames":["id"],"ts":5,"es":4}
            maxwell-json  | timestamp-format.standard | SQL | {"type":"insert","data":{"id":1},"database":"d","table":"t","primary_key_columns":["id"],"ts":5}
            ogg-json      | timestamp-format.standard | SQL | {"op_type":"I","after":{"id":1},"table":"t","primary_keys":["id"],"current_ts":"2024-05-20T10:00:00.123000","op_ts":"2024-05-20 09:00:00.456000"}
            """)
    void cleanMessageGivesFlinksRowsAndMetadata(String name, String option, String value, String message)
            throws Exception {
        DynamicTableFactory.Context table = table(Map.of("format", name, name + "." + option, value));
        DecodingFormat<DeserializationSchema<RowData>> flinks = FactoryUtil.discoverFactory(
                        LOADER, DeserializationFormatFactory.class, name)
                .createDecodingFormat(table, Configuration.fromMap(Map.of(option, value)));
        StrictFormat strict = StrictFormat.of(table, "", () -> flinks).orElseThrow();

        assertThat(rows(strict, message)).isNotEmpty().isEqualTo(rows(flinks, message));
    }

    @Test
    void optionThatWouldHaveNoEffectIsRefused() {
        StrictFormat.refuseUnusedOptions(Map.of("value.format", "csv", "value.csv.header", "true"));

        assertThatThrownBy(() -> StrictFormat.refuseUnusedOptions(Map.of("value.format", "csv", "csv.header", "true")))
                .hasMessageContainingAll("'csv.header' would have no effect", "value.csv.header");
    }

    private static DynamicTableFactory.Context table(Map<String, String> options) {
        CatalogTable table = CatalogTable.newBuilder()
                .schema(Schema.newBuilder().fromResolvedSchema(SCHEMA).build())
                .options(options)
                .build();
        return new FactoryUtil.DefaultDynamicTableContext(
                ObjectIdentifier.of("c", "d", "t"),
                new ResolvedCatalogTable(table, SCHEMA),
                Map.of(),
                new Configuration(),
                LOADER,
                true);
    }

    private static List<RowData> rows(DecodingFormat<DeserializationSchema<RowData>> format, String message)
            throws Exception {
        format.applyReadableMetadata(List.copyOf(format.listReadableMetadata().keySet()));
        DeserializationSchema<RowData> decoder =
                InstantiationUtil.clone(format.createRuntimeDecoder(new Planner(), SCHEMA.toPhysicalRowDataType()));
        decoder.open(null);
        List<RowData> rows = new ArrayList<>();
        decoder.deserialize(message.getBytes(StandardCharsets.UTF_8), new ListCollector<>(rows));
        return rows;
    }

    private static final class Planner implements DynamicTableSource.Context {
        @Override
        public <T> TypeInformation<T> createTypeInformation(DataType type) {
            return createTypeInformation(type.getLogicalType());
        }

        @Override
        public <T> TypeInformation<T> createTypeInformation(LogicalType type) {
            return InternalTypeInfo.of(type);
        }

        @Override
        public DynamicTableSource.DataStructureConverter createDataStructureConverter(DataType type) {
            throw new UnsupportedOperationException();
        }
    }
}
