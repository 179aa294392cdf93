package dev.skep.mysqlcdc.flink;

import dev.skep.mysqlcdc.capture.UnloggedChange;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What a Flink table says about the rows that it wants.
 *
 * @param skipped Debezium's letters for the changes to leave out: c, u and d
 */
public record Declaration(
        RowType columns,
        List<String> key,
        List<String> metadata,
        @Nullable String chunkColumn,
        boolean appendOnly,
        List<String> skipped,
        List<UnloggedChange> ignored)
        implements Serializable {}
