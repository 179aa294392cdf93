package dev.skep.sql.engine;

import dev.skep.sql.result.ResultHeader;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;

/** A query's result, which can also be had with Flink's types. */
public interface QueryRows extends Rows {
    ResultHeader header();

    /** In place of {@link #fetch}, as Flink has the rows. Each has its kind, and no column for it. */
    Optional<List<RowData>> fetchTyped();
}
