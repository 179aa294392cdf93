package dev.skep.flink.source;

import dev.skep.core.read.Follower;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.factories.FactoryUtil;

/** The table options of the source. */
public final class SourceOptions {
    /** Which partitions a stream or a lookup reads. */
    public enum Include {
        ALL,
        LATEST
    }

    /** What puts partitions in order. */
    public enum Order {
        PARTITION_NAME,
        CREATE_TIME,
        PARTITION_TIME;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public static final ConfigOption<Integer> PARALLELISM =
            FactoryUtil.SOURCE_PARALLELISM.withDescription("The number of readers. By default the job's.");

    public static final ConfigOption<String> SOURCE_TABLE = ConfigOptions.key("hive.source-table")
            .stringType()
            .noDefaultValue()
            .withDescription(
                    "Makes this table another name for reading the given one, which may add computed columns and a watermark.");

    public static final ConfigOption<Boolean> STREAMING = ConfigOptions.key("streaming-source.enable")
            .booleanType()
            .defaultValue(false)
            .withDescription("Go on reading what is added to the table.");

    public static final ConfigOption<Duration> MONITOR_INTERVAL = ConfigOptions.key("streaming-source.monitor-interval")
            .durationType()
            .noDefaultValue()
            .withDescription("How often to look. By default 1 min, and 60 min in a join on the latest partition.");

    public static final ConfigOption<Include> INCLUDE = ConfigOptions.key("streaming-source.partition.include")
            .enumType(Include.class)
            .defaultValue(Include.ALL)
            .withDescription("all, or in a temporal join latest.");

    public static final ConfigOption<Order> ORDER = ConfigOptions.key("streaming-source.partition-order")
            .enumType(Order.class)
            .defaultValue(Order.PARTITION_NAME)
            .withDeprecatedKeys("streaming-source.consume-order")
            .withDescription(
                    "partition-name, create-time or partition-time. Its old name is streaming-source.consume-order.");

    public static final ConfigOption<String> START = ConfigOptions.key("streaming-source.consume-start-offset")
            .stringType()
            .noDefaultValue()
            .withDescription(
                    "The first partition, as a name or a time by the order. Without partitions, the time of the first"
                            + " file or commit. On a transactional table also write-id:N. By default the beginning.");

    public static final ConfigOption<Follower.OnChange> ON_CHANGE = ConfigOptions.key("streaming-source.on-change")
            .enumType(Follower.OnChange.class)
            .defaultValue(Follower.OnChange.FAIL)
            .withDescription(
                    "When rows are deleted or overwritten: fail, skip the change, read an overwrite's rows as new,"
                            + " or retract the old rows, which makes a change stream.");

    public static final ConfigOption<Duration> HISTORY_RETENTION = ConfigOptions.key(
                    "streaming-source.history-retention")
            .durationType()
            .defaultValue(Duration.ofDays(3))
            .withDescription("For how long Skep's compactions keep what a stopped stream needs to resume.");

    public static final ConfigOption<Duration> MEMORY = ConfigOptions.key("streaming-source.file-memory")
            .durationType()
            .defaultValue(Duration.ofDays(1))
            .withDescription(
                    "For how long a plain table's files are remembered. A file that joins older ones with a time"
                            + " further back than this counts as a change.");

    public static final ConfigOption<Duration> LOOKUP_TTL = ConfigOptions.key("lookup.join.cache.ttl")
            .durationType()
            .defaultValue(Duration.ofMinutes(60))
            .withDescription("How often a lookup join loads the table again, unless lookup.full-cache options say.");

    public static final List<ConfigOption<?>> OF_TABLE = List.of(
            PARALLELISM,
            SOURCE_TABLE,
            STREAMING,
            MONITOR_INTERVAL,
            INCLUDE,
            ORDER,
            START,
            ON_CHANGE,
            HISTORY_RETENTION,
            MEMORY,
            LOOKUP_TTL,
            LookupOptions.FULL_CACHE_RELOAD_STRATEGY.withDescription("periodic, or timed for a time of day."),
            LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL.withDescription("The time between loads."),
            LookupOptions.FULL_CACHE_PERIODIC_RELOAD_SCHEDULE_MODE.withDescription("fixed_delay or fixed_rate."),
            LookupOptions.FULL_CACHE_TIMED_RELOAD_ISO_TIME.withDescription(
                    "The time of day, such as 02:00 or 02:00+08:00."),
            LookupOptions.FULL_CACHE_TIMED_RELOAD_INTERVAL_IN_DAYS.withDescription("The days between timed loads."));

    private SourceOptions() {}
}
