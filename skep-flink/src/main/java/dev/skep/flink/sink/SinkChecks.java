package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.batch.Staging;
import dev.skep.core.bucket.BucketHash;
import dev.skep.core.compact.Thresholds;
import dev.skep.core.format.RowFiles;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.layout.SparkFiles;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Compression;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.flink.partition.CommitPlan;
import dev.skep.flink.partition.PartitionTimes;
import dev.skep.flink.partition.Policies;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.hadoop.fs.Path;

/** What is refused before a job that writes has started. */
public final class SinkChecks {
    private static final MemorySize SMALLEST_BUFFER = MemorySize.parse("64kb");
    private static final MemorySize LARGEST_BUFFER = MemorySize.parse("1gb");

    private SinkChecks() {}

    /** Makes what the job will make, which refuses a bad option or class. */
    static void requireValid(HiveSettings hive, HiveTable table, CommitPlan plan, ClassLoader classes) {
        var unusedPolicies = new Policies(hive, table, plan, classes);
        var unusedTimes = new PartitionTimes(table, plan.options(), classes);
    }

    static void requireWritable(HiveSettings hive, HiveTable table, ReadableConfig options) {
        if (table.encoding().format() == StorageFormat.ORC) {
            Compression.of(table.name(), table.parameters(), table.hive());
        } else {
            RowFiles.of(new Storage(hive), table, table.encoding()).requireWritable();
        }
        SparkFiles.requireWritable(new Storage(hive), table);
        Thresholds.of(hive, table);
        BucketHash.of(table);
        if (table.kind() == HiveTable.Kind.FULL_ACID && table.bucketing().count() > BucketFiles.MAX_BUCKETS) {
            throw unwritable(table, "A transactional table can have at most " + BucketFiles.MAX_BUCKETS + " buckets.");
        }
        if (table.parameters().containsKey("orc.encrypt")) {
            throw unwritable(table, "Skep does not write encrypted columns (orc.encrypt).");
        }
        MemorySize buffer = options.get(SinkOptions.BUFFER_SIZE);
        if (buffer.compareTo(SMALLEST_BUFFER) < 0 || buffer.compareTo(LARGEST_BUFFER) > 0) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "%s must be from %s to %s, not %s"
                            .formatted(SinkOptions.BUFFER_SIZE.key(), SMALLEST_BUFFER, LARGEST_BUFFER, buffer));
        }
    }

    private static SkepException unwritable(HiveTable table, String reason) {
        return new SkepException(ErrorCode.UNSUPPORTED_TABLE, "cannot write to " + table.name(), reason);
    }

    public static Staging staging(HiveTable table, ReadableConfig options) {
        return stagingDirectory(table, options)
                .map(directory -> Staging.in(directory, table))
                .orElseGet(() -> Staging.besideTable(table));
    }

    /** The user's own choice, if any. A path without a scheme is on the table's file system. */
    private static Optional<Path> stagingDirectory(HiveTable table, ReadableConfig options) {
        Path location = new Path(table.location());
        return options.getOptional(SinkOptions.STAGING_DIR).map(text -> {
            Path directory = new Path(location, text.isBlank() ? "." : text);
            boolean sameFileSystem = Objects.equals(
                            directory.toUri().getScheme(), location.toUri().getScheme())
                    && Objects.equals(
                            directory.toUri().getAuthority(), location.toUri().getAuthority());
            if (!sameFileSystem || (directory + "/").startsWith(location + "/")) {
                throw new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "cannot stage rows for %s in '%s'".formatted(table.name(), text),
                        SinkOptions.STAGING_DIR.key() + " must be an absolute path on the same file system as "
                                + location + ", and outside it.");
            }
            return directory;
        });
    }

    static void requireCommitsPossible(HiveTable table, ReadableConfig job, boolean checkpointing, boolean endless) {
        if (!checkpointing && endless) {
            throw noCommits(
                    table,
                    "Rows are committed at checkpoints, and this job takes none.",
                    "SET '" + CheckpointingOptions.CHECKPOINTING_INTERVAL.key() + "' = '10s';");
        }
        if (checkpointing && !job.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
            throw noCommits(
                    table,
                    "The last rows are committed at a checkpoint after the end of input.",
                    "SET '" + CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key() + "' = 'true';");
        }
        if (checkpointing
                && job.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE) != CheckpointingMode.EXACTLY_ONCE) {
            throw noCommits(
                    table,
                    "At-least-once checkpoints would double rows after a restart.",
                    "SET '" + CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE.key() + "' = 'EXACTLY_ONCE';");
        }
    }

    private static SkepException noCommits(HiveTable table, String... details) {
        return new SkepException(ErrorCode.CHECKPOINTING_REQUIRED, "cannot stream into " + table.name(), details);
    }

    /** Flink would write NULL. */
    static void requireNoDefaults(HiveSettings hive, HiveTable table, List<String> leftOut) {
        if (!leftOut.isEmpty()) {
            try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
                Constraints.requireNoDefaults(metastore, table.name(), leftOut);
            }
        }
    }
}
