package dev.skep.ops.sql;

import dev.skep.core.materialized.JobRole;
import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A session that runs Flink SQL in batch mode, with Hive's catalog current. */
public interface BatchSql {
    /** Gives any value as JSON that is the same for equal values. */
    String ROW_TEXT = "skep$row_text";

    /** Of two such rows, a tolerance and the digits that count: the positions at which they differ. */
    String DIFFERING_CELLS = "skep$differing_cells";

    /** Runs no job. */
    List<Field> describe(String query);

    /**
     * Whether a query of one day's rows makes them from the source's rows of that day alone. Runs no job.
     *
     * @param day the keys that hold the date, with their values
     * @param tablesRead all that the query reads, with their databases
     */
    boolean keepsToTheDay(String query, Map<String, String> day, TableName source, List<String> tablesRead);

    List<List<@Nullable Object>> query(String query, JobRole role);

    /** The name under which {@link #edit} can read a table with each row's id in a last column. */
    String withIds(TableName table);

    /**
     * Changes a table in one transaction. The query gives the table's columns, the id of a row to delete, and
     * whether to insert the columns.
     */
    void edit(TableName table, String query, JobRole role);
}
