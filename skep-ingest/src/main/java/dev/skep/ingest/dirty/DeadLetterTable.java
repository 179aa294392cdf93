package dev.skep.ingest.dirty;

import static org.apache.flink.table.api.DataTypes.FIELD;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.RowTypes;
import dev.skep.flink.sink.HiveTableSink;
import dev.skep.ingest.compat.CatalogAccess;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** A transactional Hive table that dirty records are kept in. */
public final class DeadLetterTable {
    /** The option of a source table that names one. */
    public static final String OPTION = "dead-letter.table";

    /** Whether a batch job has been tried before. */
    public static final ConfigOption<Boolean> RETRIED =
            ConfigOptions.key("skep.retried").booleanType().defaultValue(false);

    /** For a batch job that can be tried again: when its first try began, in milliseconds since the epoch. */
    public static final ConfigOption<Long> FIRST_TRY =
            ConfigOptions.key("skep.first-try").longType().noDefaultValue();

    private static final DataType COLUMNS = DataTypes.ROW(
            FIELD("source_table", DataTypes.STRING()),
            FIELD("kafka_topic", DataTypes.STRING()),
            FIELD("kafka_partition", DataTypes.INT()),
            FIELD("kafka_offset", DataTypes.BIGINT()),
            FIELD("file_path", DataTypes.STRING()),
            FIELD("file_line", DataTypes.BIGINT()),
            FIELD("raw_key", DataTypes.BYTES()),
            FIELD("raw_value", DataTypes.BYTES()),
            FIELD("reason", DataTypes.STRING()),
            FIELD("rejected_at", DataTypes.TIMESTAMP(9)));

    static final RowType ROW_TYPE = (RowType) COLUMNS.getLogicalType();

    public static final TypeInformation<RowData> ROWS = RowTypes.information(ROW_TYPE);

    private final HiveTableSink sink;
    private final Optional<Long> firstTry;
    private final boolean retried;

    private DeadLetterTable(HiveTableSink sink, ReadableConfig job) {
        this.sink = sink;
        this.firstTry = job.getOptional(FIRST_TRY);
        this.retried = job.get(RETRIED);
    }

    /** Creates the table if there is none, and refuses one that could not take the records. */
    public static DeadLetterTable open(CatalogAccess catalogs, ObjectIdentifier name, ReadableConfig job) {
        Catalog catalog = catalogs.catalog(name.getCatalogName()).orElse(null);
        if (catalog == null || !(catalog.getFactory().orElse(null) instanceof DynamicTableSinkFactory factory)) {
            throw unusable(name, name.getCatalogName() + " is not a Hive catalog.");
        }
        if (!catalog.databaseExists(name.getDatabaseName())) {
            throw unusable(name, "There is no database " + name.getDatabaseName() + ". Create it first.");
        }
        CatalogTable wanted = CatalogTable.newBuilder()
                .schema(Schema.newBuilder().fromRowDataType(COLUMNS).build())
                .comment("Records that did not fit their source table")
                .build();
        catalogs.createIfAbsent(name, wanted);
        try {
            if (catalogs.resolve(catalog.getTable(name.toObjectPath())) instanceof ResolvedCatalogTable table
                    && columnsOf(table.getResolvedSchema().toSourceRowDataType())
                            .equals(columnsOf(COLUMNS))
                    && FactoryUtil.createDynamicTableSink(
                                    factory, name, table, Map.of(), job, DeadLetterTable.class.getClassLoader(), false)
                            instanceof HiveTableSink sink
                    && sink.table().kind() == HiveTable.Kind.FULL_ACID) {
                return new DeadLetterTable(sink, job);
            }
        } catch (TableNotExistException e) {
            throw unusable(name, "It has just been dropped.");
        }
        throw unusable(
                name,
                "It must be a full ACID table with just these columns: " + columnsOf(COLUMNS) + ".",
                "Name a table that does not exist, and Skep creates it.");
    }

    private static String columnsOf(DataType row) {
        return ((RowType) row.getLogicalType())
                .getFields().stream()
                        .map(field -> field.getName() + " " + field.getType().asSummaryString())
                        .collect(Collectors.joining(", "));
    }

    private static SkepException unusable(ObjectIdentifier name, String... details) {
        return new SkepException(
                ErrorCode.INVALID_TABLE, name.toObjectPath().getFullName() + " cannot be a dead-letter table", details);
    }

    public String name() {
        return sink.table().name().toString();
    }

    public DataStreamSink<?> append(DataStream<RowData> records) {
        if (firstTry.isEmpty()) {
            return sink.appendDeadLetters(records);
        }
        long time = firstTry.get();
        DataStream<RowData> dated = records.map(letter -> NewDeadLetters.datedNoEarlierThan(time, letter), ROWS)
                .name("Date dead letters");
        return sink.appendDeadLetters(
                retried
                        ? dated.filter(new NewDeadLetters(sink.hive(), sink.table(), time))
                                .name("Leave out earlier tries' dead letters")
                                .setParallelism(1)
                        : dated);
    }
}
