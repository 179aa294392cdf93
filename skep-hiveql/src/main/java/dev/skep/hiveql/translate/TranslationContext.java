package dev.skep.hiveql.translate;

import dev.skep.hiveql.Quoting;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.value.Release;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the translator has to know of a session. */
public interface TranslationContext {
    Release release();

    boolean isStreaming();

    Optional<String> setting(String key);

    String currentDatabase();

    /** A table or a view, by a name in any case. */
    Optional<Table> table(List<String> path);

    /** As in Hive, it hides a built-in function. */
    Optional<Function> temporaryFunction(String name);

    /** A stored function, or one that the bridge takes from Hive. */
    Optional<Function> function(String name);

    /**
     * A table function that is not Skep's own, made to give a row of nulls where it would give none.
     *
     * @throws dev.skep.hiveql.value.Misuse if it is not written for Hive
     */
    Function outer(String name);

    /** Whether some rows are in the partition for which this key was NULL. */
    boolean hasDefaultPartition(Table table, String key);

    /** Whether an INSERT INTO replaces the table's rows by a key. */
    boolean hasKey(Table table);

    /** The columns that Hive fills with a default value, if a statement leaves them out. */
    Set<String> columnsWithDefaults(Table table);

    /**
     * The result's columns.
     *
     * @throws dev.skep.hiveql.value.Misuse if Flink refuses the query
     */
    List<Column> columnsOf(String flinkQuery);

    /**
     * A table or a view.
     *
     * @param path catalog, database and name, as Flink spells them
     */
    record Table(List<String> path, List<Column> columns, List<String> partitionKeys, boolean temporary) {
        String sql() {
            return path.stream().map(Quoting::flinkName).collect(Collectors.joining("."));
        }
    }

    /**
     * A column of a table or of a result.
     *
     * @param type null if Hive has none like it
     * @param flinkType as Flink spells it
     * @param held whether Flink's type is already the one in which the translator holds such values
     * @param writable false for a column that Flink computes
     */
    record Column(String name, @Nullable Type type, String flinkType, boolean held, boolean writable) {}

    /**
     * A function that is not Skep's own.
     *
     * @param sql its name in Flink SQL
     */
    record Function(String sql, Kind kind) {}
}
