package dev.skep.flink.procedure;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.commit.Leftovers;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.flink.sink.SinkChecks;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.clean(['7d'[, delete[, 'tables to spare']]])}: lists, or removes, what abandoned jobs left. */
public record CleanProcedure(MetastoreConnection metastore) implements Procedure {
    @ProcedureHint(
            arguments = {
                @ArgumentHint(name = "older_than", type = @DataTypeHint("STRING"), isOptional = true),
                @ArgumentHint(name = "delete", type = @DataTypeHint("BOOLEAN"), isOptional = true),
                @ArgumentHint(name = "spare", type = @DataTypeHint("STRING"), isOptional = true)
            },
            output = @DataTypeHint("ROW<`table` STRING, kind STRING, name STRING, last_used TIMESTAMP_LTZ(3),"
                            + " `bytes` BIGINT, deleted BOOLEAN>"))
    public Row[] call(
            ProcedureContext context, @Nullable String olderThan, @Nullable Boolean delete, @Nullable String spare) {
        boolean deletes = Objects.requireNonNullElse(delete, false);
        List<String> spared = List.of(Objects.requireNonNullElse(spare, "")
                .toLowerCase(Locale.ROOT)
                .strip()
                .split("\\s*,\\s*", -1));
        return new Leftovers(
                        metastore,
                        table -> SinkChecks.staging(table, Configuration.fromMap(table.parameters())),
                        ago(Objects.requireNonNullElse(olderThan, "7d")),
                        deletes)
                .sweep(table -> !spared.contains(table.table()) && !spared.contains(table.toString())).stream()
                        .map(item -> Row.of(
                                item.table().toString(),
                                item.kind(),
                                item.name(),
                                item.lastUsed(),
                                item.bytes(),
                                deletes))
                        .toArray(Row[]::new);
    }

    public static Instant ago(String age) {
        try {
            // Flink would take a bare number for milliseconds, where the user may mean days.
            if (age.strip().chars().allMatch(Character::isDigit)) {
                throw new IllegalArgumentException("No unit");
            }
            ConfigOption<Duration> option =
                    ConfigOptions.key("age").durationType().noDefaultValue();
            return Instant.now()
                    .minus(Configuration.fromMap(Map.of(option.key(), age)).get(option));
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw new SkepException(ErrorCode.INVALID_OPTION, e, "'" + age + "' is not an age")
                    .withAdvice("Write it like 7d, 12h or 30min.");
        }
    }
}
