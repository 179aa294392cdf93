package dev.skep.flink.sink;

import dev.skep.core.format.ParquetFiles;
import dev.skep.core.table.Compression;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.factories.FactoryUtil;

/** The options of the sink. All but the last are table properties or hints. */
public final class SinkOptions {
    public static final ConfigOption<MemorySize> BUFFER_SIZE = ConfigOptions.key("sink.buffer-size")
            .memoryType()
            .defaultValue(MemorySize.ofMebiBytes(64))
            .withDescription("The heap in which each writer holds rows before it stages them, from 64 kb to 1 gb."
                    + " The writers of one TaskManager together keep to a quarter of its heap.");

    public static final ConfigOption<String> STAGING_DIR = ConfigOptions.key("sink.staging-dir")
            .stringType()
            .noDefaultValue()
            .withDescription("Where files wait for their commit: on the table's file system, and outside the table."
                    + " By default _skep_staging, beside the table's directory.");

    public static final ConfigOption<Boolean> ACCEPT_DUPLICATES = ConfigOptions.key("sink.accept-duplicates")
            .booleanType()
            .defaultValue(false)
            .withDescription("Go on from a savepoint that the table has moved past, and write its rows again.");

    public static final ConfigOption<Integer> PARALLELISM =
            FactoryUtil.SINK_PARALLELISM.withDescription("The number of writers. By default the input's.");

    public static final ConfigOption<MemorySize> FILE_SIZE = ConfigOptions.key("compaction.file-size")
            .memoryType()
            .defaultValue(MemorySize.ofMebiBytes(128))
            .withFallbackKeys("sink.rolling-policy.file-size")
            .withDescription("Up to what size a commit joins its files, except in a full ACID table."
                    + " Its other name is sink.rolling-policy.file-size.");

    public static final ConfigOption<String> PRIMARY_KEY = ConfigOptions.key("sink.primary-key")
            .stringType()
            .noDefaultValue()
            .withDescription(
                    "The columns that identify a row, with commas between, for a table without a primary key.");

    public static final ConfigOption<String> VERSION_COLUMN = ConfigOptions.key("sink.version-column")
            .stringType()
            .noDefaultValue()
            .withDescription(
                    "The column whose highest value wins among a key's changes. By default the last change wins.");

    public static final ConfigOption<Duration> DELETED_KEY_RETENTION = ConfigOptions.key("sink.deleted-key-retention")
            .durationType()
            .defaultValue(Duration.ofDays(7))
            .withDescription("How long a deleted key keeps its version, so that a late update does not bring it back."
                    + " With 0, a statement neither keeps such versions nor heeds them.");

    public static final ConfigOption<Boolean> ACCEPT_DROPPED_DELETES = ConfigOptions.key("sink.accept-dropped-deletes")
            .booleanType()
            .defaultValue(false)
            .withDescription("Start on a table with rows, although the job will not get all of their deletes.");

    public static final List<ConfigOption<?>> OF_TABLE = List.of(
            PRIMARY_KEY,
            VERSION_COLUMN,
            DELETED_KEY_RETENTION,
            ACCEPT_DROPPED_DELETES,
            PARALLELISM,
            BUFFER_SIZE,
            STAGING_DIR,
            ACCEPT_DUPLICATES,
            FILE_SIZE,
            ConfigOptions.key(Compression.READERS_SUPPORT_ZSTD)
                    .booleanType()
                    .defaultValue(false)
                    .withDescription("Allow ZSTD before Hive 4, which cannot read it. A table property only."),
            ConfigOptions.key(ParquetFiles.TIME_ZONE)
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The zone in which Parquet timestamps are written. By default Hive's. A table property only."));

    public static final ConfigOption<String> STATEMENT_TOKEN = ConfigOptions.key("skep.statement-token")
            .stringType()
            .noDefaultValue()
            .withDescription("A job option that skep run sets. An INSERT that is tried again with the same token"
                    + " adds nothing if it has committed before.");

    private SinkOptions() {}
}
