package dev.skep.flink.procedure;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.batch.Staging;
import dev.skep.core.compact.Compactor;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionSpec;
import dev.skep.core.table.TableName;
import dev.skep.flink.sink.SinkChecks;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.compact('db.table'[, 'partitions'[, 'minor' or 'major']])}: compacts, and waits. */
public final class CompactProcedure implements Procedure {
    private final HiveSettings hive;
    private final String defaultDatabase;

    CompactProcedure(HiveSettings hive, String defaultDatabase) {
        this.hive = hive;
        this.defaultDatabase = defaultDatabase;
    }

    /** Gives a row for each partition that had something to merge. */
    @ProcedureHint(
            arguments = {
                @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
                @ArgumentHint(name = "partition", type = @DataTypeHint("STRING"), isOptional = true),
                @ArgumentHint(name = "type", type = @DataTypeHint("STRING"), isOptional = true)
            },
            output = @DataTypeHint("ROW<`partition` STRING, `type` STRING, files_before INT, files_after INT,"
                            + " `bytes` BIGINT, `seconds` DECIMAL(12, 1), worker STRING>"))
    public Row[] call(
            ProcedureContext context, @Nullable String name, @Nullable String partition, @Nullable String type) {
        boolean major = isMajor(Objects.requireNonNullElse(type, "minor"));
        HiveTable table;
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            table = HiveTable.of(
                    new Tables(metastore).get(TableName.parse(Objects.requireNonNullElse(name, ""), defaultDatabase)),
                    metastore.version());
        }
        if (table.kind() != HiveTable.Kind.FULL_ACID) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot compact %s, which is not a full ACID table".formatted(table.name()))
                    .withAdvice(
                            "To merge its files, overwrite it with its own rows: INSERT OVERWRITE t SELECT * FROM t.");
        }
        PartitionSpec wanted = PartitionSpec.parse(table, Objects.requireNonNullElse(partition, ""));
        Staging staging = SinkChecks.staging(table, Configuration.fromMap(table.parameters()));
        try (Compactor compactor = new Compactor(
                hive, table, new Path(staging.root()), new MergeJob(hive, context.getExecutionEnvironment()))) {
            List<String> partitions =
                    compactor.partitions().stream().filter(wanted::matches).toList();
            if (partitions.isEmpty() && !wanted.valueByKey().isEmpty()) {
                throw new SkepException(
                                ErrorCode.INVALID_OPTION, "%s has no partition %s".formatted(table.name(), partition))
                        .withAdvice("SHOW PARTITIONS lists those that it has.");
            }
            return partitions.stream()
                    .flatMap(each -> compactor.compact(each, major).stream())
                    .map(CompactProcedure::row)
                    .toArray(Row[]::new);
        }
    }

    private static boolean isMajor(String type) {
        if (!type.equalsIgnoreCase("major") && !type.equalsIgnoreCase("minor")) {
            throw new SkepException(ErrorCode.INVALID_OPTION, "'" + type + "' is not a type of compaction")
                    .withAdvice("Use 'minor' or 'major'.");
        }
        return type.equalsIgnoreCase("major");
    }

    private static Row row(Compactor.Result result) {
        return Row.of(
                result.partition(),
                result.type().name().toLowerCase(Locale.ROOT),
                result.filesBefore(),
                result.filesAfter(),
                result.bytes(),
                BigDecimal.valueOf(result.time().toMillis() / 100, 1),
                result.by().name().toLowerCase(Locale.ROOT));
    }
}
