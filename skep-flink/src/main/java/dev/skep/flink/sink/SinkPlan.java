package dev.skep.flink.sink;

import dev.skep.core.HiveSettings;
import dev.skep.core.batch.Staging;
import dev.skep.core.table.HiveTable;
import java.io.Serializable;
import org.apache.flink.table.types.logical.RowType;

/**
 * What is settled about a sink before its job starts.
 *
 * @param rowType the table's columns, then its partition keys
 * @param statementToken the same for every try at one execution of a statement, and for no other
 */
record SinkPlan(
        HiveSettings hive,
        HiveTable table,
        RowType rowType,
        Staging staging,
        long bufferBytes,
        String statementToken,
        boolean checkpointed,
        boolean acceptDuplicates)
        implements Serializable {}
