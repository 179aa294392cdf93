package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.key.TableKey;
import dev.skep.core.table.HiveTable;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Finds the key that a statement writes by: the table's primary key of either kind, or the one that an option names. */
public final class SinkKeys {
    /** How the catalog shows a primary key that Hive does not rely on, and so the planner must not either. */
    public static final String NORELY_PRIMARY_KEY = "hive.norely-primary-key";

    private SinkKeys() {}

    /** By the options with which the catalog shows a table. */
    public static boolean isFullAcid(Map<String, String> options) {
        return "hive".equals(options.getOrDefault("connector", "hive"))
                && Boolean.parseBoolean(options.get("transactional"))
                && !"insert_only".equalsIgnoreCase(options.get("transactional_properties"));
    }

    /** The key of a full ACID table that its schema does not show. Empty if there is none. */
    public static List<String> undeclared(Map<String, String> options) {
        String names = options.getOrDefault(SinkOptions.PRIMARY_KEY.key(), options.get(NORELY_PRIMARY_KEY));
        return names == null || !isFullAcid(options)
                ? List.of()
                : Arrays.stream(names.split(",", -1))
                        .map(SinkKeys::column)
                        .distinct()
                        .toList();
    }

    /** An update by row id does not look for other rows with the new key. */
    public static void requireUntouched(String table, ResolvedCatalogTable planned, List<String> updated) {
        List<String> key = planned.getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElseGet(() -> undeclared(planned.getOptions()));
        for (String column : updated) {
            if (key.contains(column(column))) {
                throw new SkepException(
                                ErrorCode.UNSUPPORTED_OPERATION,
                                "cannot update %s, which is in the key of %s".formatted(column, table))
                        .withAdvice("Insert the rows under their new keys, and delete the old ones.");
            }
        }
    }

    private static String column(String written) {
        return written.replace("`", "").strip().toLowerCase(Locale.ROOT);
    }

    static Optional<TableKey> of(HiveTable table, ResolvedCatalogTable planned) {
        Map<String, String> options = planned.getOptions();
        List<String> declared = planned.getResolvedSchema()
                .getPrimaryKey()
                .map(key -> key.getColumns().stream().map(SinkKeys::column).toList())
                .orElse(List.of());
        boolean hasOption = options.containsKey(SinkOptions.PRIMARY_KEY.key());
        if (table.kind() != HiveTable.Kind.FULL_ACID && (hasOption || !declared.isEmpty())) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "cannot write to " + table.name(),
                    "It has a primary key, and only the rows of a full ACID table can be replaced.");
        }
        List<String> named = undeclared(options);
        if (hasOption && !declared.isEmpty() && !Set.copyOf(named).equals(Set.copyOf(declared))) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "%s names %s, but the primary key of %s is %s"
                            .formatted(SinkOptions.PRIMARY_KEY.key(), named, table.name(), declared));
        }
        List<String> columns = declared.isEmpty() ? named : declared;
        String version = options.get(SinkOptions.VERSION_COLUMN.key());
        if (columns.isEmpty() && version != null) {
            throw required(table, SinkOptions.VERSION_COLUMN.key() + " needs a key, and " + table.name() + " has none");
        }
        return columns.isEmpty()
                ? Optional.empty()
                : Optional.of(new TableKey(columns, version == null ? null : column(version)).requireFits(table));
    }

    /** Hive does not rely on such a key, so its own statements are free to write it twice. */
    static boolean isOnlyNorely(ResolvedCatalogTable planned) {
        return planned.getOptions().containsKey(NORELY_PRIMARY_KEY)
                && !planned.getOptions().containsKey(SinkOptions.PRIMARY_KEY.key());
    }

    /** The columns that a statement gives values for, in the table's order. Null if those are all. */
    static @Nullable List<String> written(HiveTable table, TableKey key, Collection<String> listed) {
        Set<String> names = listed.stream().map(SinkKeys::column).collect(Collectors.toSet());
        for (String column : key.columns()) {
            if (!names.contains(column)) {
                throw new SkepException(
                                ErrorCode.KEY_REQUIRED,
                                "the statement leaves out %s, which is in the key of %s"
                                        .formatted(column, table.name()))
                        .withAdvice("Add it to the list of columns.");
            }
        }
        List<String> written = table.allColumns().stream()
                .map(column -> column.name())
                .filter(names::contains)
                .toList();
        return written.size() == table.allColumns().size() ? null : written;
    }

    /** When a query takes back a row of which it wrote only some columns, those become NULL. */
    static void requireClearable(HiveTable table, TableKey key, RowType rowType) {
        for (int i = 0; i < table.columns().size(); i++) {
            String column = table.columns().get(i).name();
            if (!rowType.getTypeAt(i).isNullable() && !key.columns().contains(column)) {
                throw new SkepException(
                                ErrorCode.UNSUPPORTED_OPERATION,
                                "cannot write only some columns of %s from a query that retracts rows"
                                        .formatted(table.name()),
                                "A retracted row keeps its other columns, so %s would become NULL, and it is NOT NULL."
                                        .formatted(column))
                        .withAdvice("Write all the columns, or drop the constraint.");
            }
        }
    }

    static SkepException required(HiveTable table, String problem) {
        return table.kind() == HiveTable.Kind.FULL_ACID
                ? new SkepException(ErrorCode.KEY_REQUIRED, problem)
                        .withAdvice(
                                "Name the columns that identify a row: ALTER TABLE %s SET ('%s' = 'id'),"
                                        .formatted(table.name(), SinkOptions.PRIMARY_KEY.key()),
                                "or for this statement alone, INSERT INTO %s /*+ OPTIONS('%s' = 'id') */."
                                        .formatted(table.name(), SinkOptions.PRIMARY_KEY.key()))
                : new SkepException(ErrorCode.KEY_REQUIRED, problem)
                        .withAdvice(
                                "Write to a full ACID table with a primary key, or aggregate by windows, whose results are final.");
    }
}
