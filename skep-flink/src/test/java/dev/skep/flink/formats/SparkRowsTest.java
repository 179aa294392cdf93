package dev.skep.flink.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.layout.SparkFiles;
import dev.skep.core.read.DecodedRows;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitRows;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.TypeDescription;
import org.apache.thrift.TException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each table that a real Spark made has Spark's rows under the rules of either Hive, or is refused by name. */
class SparkRowsTest {
    private static final Storage STORAGE = new Storage(HiveSettings.empty().assumingZone(ZoneId.of(TestHive.ZONE)));

    /** Words of the message, and the tables that get it. */
    private static final Map<String, String> REFUSED = Map.of(
            "only Spark can read",
                    "csv csv_external json_partitioned lines xml no_hive_metadata local_times orc_local_times intervals variants odd_fields",
            "has a collation", "collated",
            "not kept in the metastore", "unlisted_partitions",
            "path is a pattern", "globbed",
            "option pathGlobFilter", "filtered",
            "in a subdirectory", "subdirectory recursive",
            "a stream of Spark's", "streamed streamed_partitions",
            "DEFAULT 42", "parquet_added_default orc_added_default",
            "Avro reader would misread", "avro_nested avro_recent hive_avro_nested hive_avro_recent");

    static List<String> tables() throws IOException {
        return SparkFixture.names().stream()
                .filter(name -> !name.equals("a_view"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("tables")
    void aTableHasSparksRowsOrIsRefused(String name, @TempDir Path root) throws IOException, TException {
        SparkFixture fixture = SparkFixture.unpack(name, root);
        List<String> refusal = REFUSED.keySet().stream()
                .filter(words -> List.of(REFUSED.get(words).split(" ")).contains(name))
                .toList();
        for (HiveVersion hive : List.of(HiveVersion.HIVE_3, HiveVersion.HIVE_4)) {
            if (refusal.isEmpty()) {
                assertThat(read(fixture, hive))
                        .as("%s on %s", name, hive)
                        .containsExactlyInAnyOrderElementsOf(fixture.rows());
            } else {
                assertThatThrownBy(() -> read(fixture, hive), "%s on %s", name, hive)
                        .hasMessageContainingAll(name, refusal.get(0))
                        .isInstanceOfSatisfying(
                                SkepException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED_TABLE));
            }
        }
    }

    private static List<Object> read(SparkFixture fixture, HiveVersion hive) throws IOException {
        TableDefinition definition = TableDefinition.fromThrift(fixture.table());
        HiveTable table = HiveTable.of(definition, hive);
        SparkFiles.requireNoStreamLog(STORAGE, table);
        List<Object> rows = new ArrayList<>();
        if (!table.isPartitioned()) {
            rows.addAll(read(table, fixture.table().getSd(), table.encoding()));
        }
        for (Partition partition : fixture.partitions()) {
            for (Map<String, Object> row : read(
                    table, partition.getSd(), FileEncoding.of(definition, PartitionDefinition.fromThrift(partition)))) {
                for (int i = 0; i < partition.getValuesSize(); i++) {
                    Column key = table.partitionKeys().get(i);
                    row.put(
                            key.name(),
                            asText(
                                    PartitionValues.parse(
                                            key, partition.getValues().get(i)),
                                    key.type()));
                }
                rows.add(row);
            }
        }
        return rows;
    }

    private static List<Map<String, Object>> read(HiveTable table, StorageDescriptor part, FileEncoding encoding)
            throws IOException {
        List<ReadSplit.Slice> files =
                SparkFiles.list(STORAGE, table, new org.apache.hadoop.fs.Path(part.getLocation())).stream()
                        .map(file -> new ReadSplit.Slice(PlainFiles.dataFile(file), 0, file.getLen(), 0))
                        .toList();
        ReadSplit split = new ReadSplit("", IdSnapshot.EVERYTHING, files, List.of());
        Scan scan = Scan.ofAll(STORAGE, table);
        List<Map<String, Object>> rows = new ArrayList<>();
        if (encoding.format() == StorageFormat.ORC) {
            try (SplitRows batches = scan.open(split)) {
                for (LiveRows batch = batches.next(); batch != null; batch = batches.next()) {
                    for (int i = 0; i < batch.count(); i++) {
                        rows.add(byName(fields(batch.columns(), batch.position(i), table.rowType()), table.rowType()));
                    }
                }
            }
        } else {
            try (DecodedRows decoded = scan.decode(split, encoding)) {
                for (List<Object> row = decoded.next(); row != null; row = decoded.next()) {
                    rows.add(byName(row, table.rowType()));
                }
            }
        }
        return rows;
    }

    private static List<Object> fields(ColumnVector[] vectors, int row, TypeDescription struct) {
        return IntStream.range(0, vectors.length)
                .mapToObj(i -> value(vectors[i], row, struct.getChildren().get(i)))
                .toList();
    }

    private static List<Object> items(ColumnVector vector, long offset, long count, TypeDescription type) {
        return IntStream.range(0, (int) count)
                .mapToObj(i -> value(vector, (int) offset + i, type))
                .toList();
    }

    private static Object value(ColumnVector vector, int row, TypeDescription type) {
        int at = vector.isRepeating ? 0 : row;
        if (!vector.noNulls && vector.isNull[at]) {
            return null;
        }
        List<TypeDescription> parts = type.getChildren();
        return switch (type.getCategory()) {
            case BOOLEAN -> ((LongColumnVector) vector).vector[at] != 0;
            case BYTE, SHORT, INT, LONG -> ((LongColumnVector) vector).vector[at];
            case DATE -> LocalDate.ofEpochDay(((LongColumnVector) vector).vector[at]);
            case FLOAT -> (float) ((DoubleColumnVector) vector).vector[at];
            case DOUBLE -> ((DoubleColumnVector) vector).vector[at];
            case DECIMAL ->
                ((DecimalColumnVector) vector)
                        .vector[at]
                        .getHiveDecimal()
                        .bigDecimalValue()
                        .setScale(type.getScale());
            case TIMESTAMP ->
                LocalDateTime.ofInstant(
                        ((TimestampColumnVector) vector).asScratchTimestamp(at).toInstant(), ZoneOffset.UTC);
            case STRUCT -> fields(((StructColumnVector) vector).fields, at, type);
            case LIST -> {
                ListColumnVector list = (ListColumnVector) vector;
                yield items(list.child, list.offsets[at], list.lengths[at], parts.get(0));
            }
            case MAP -> {
                MapColumnVector map = (MapColumnVector) vector;
                Map<Object, Object> entries = new HashMap<>();
                for (int i = (int) map.offsets[at]; i < map.offsets[at] + map.lengths[at]; i++) {
                    entries.put(value(map.keys, i, parts.get(0)), value(map.values, i, parts.get(1)));
                }
                yield entries;
            }
            default -> {
                BytesColumnVector texts = (BytesColumnVector) vector;
                byte[] bytes = texts.length[at] == 0
                        ? new byte[0]
                        : Arrays.copyOfRange(texts.vector[at], texts.start[at], texts.start[at] + texts.length[at]);
                yield type.getCategory() == TypeDescription.Category.BINARY
                        ? bytes
                        : new String(bytes, StandardCharsets.UTF_8);
            }
        };
    }

    private static Map<String, Object> byName(List<?> fields, TypeDescription struct) {
        Map<String, Object> named = new HashMap<>();
        for (int i = 0; i < fields.size(); i++) {
            named.put(
                    struct.getFieldNames().get(i).toLowerCase(Locale.ROOT),
                    asText(fields.get(i), struct.getChildren().get(i)));
        }
        return named;
    }

    /** As Spark casts each value to a string. */
    private static Object asText(Object value, TypeDescription type) {
        List<TypeDescription> parts = type.getChildren();
        return value == null
                ? null
                : switch (type.getCategory()) {
                    case STRUCT -> byName((List<?>) value, type);
                    case LIST ->
                        ((List<?>) value)
                                .stream()
                                        .map(item -> asText(item, parts.get(0)))
                                        .toList();
                    case MAP -> {
                        Map<Object, Object> entries = new HashMap<>();
                        ((Map<?, ?>) value)
                                .forEach((key, item) ->
                                        entries.put(asText(key, parts.get(0)), asText(item, parts.get(1))));
                        yield entries;
                    }
                    case BINARY -> HexFormat.of().formatHex((byte[]) value);
                    case DECIMAL -> ((BigDecimal) value).toPlainString();
                    case TIMESTAMP ->
                        DateTimeFormatter.ISO_LOCAL_DATE_TIME
                                .format((LocalDateTime) value)
                                .replace('T', ' ');
                    case CHAR -> value.toString().stripTrailing();
                    default -> value.toString();
                };
    }
}
