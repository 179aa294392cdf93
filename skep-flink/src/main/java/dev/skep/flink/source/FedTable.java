package dev.skep.flink.source;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.HiveTable;
import java.io.Serializable;
import java.util.List;

/** A table whose rows a change stream deletes whole, as it was when the job was planned. */
public record FedTable(HiveSettings hive, HiveTable table) implements Serializable {

    /** Before a checkpoint that commits the first half of an update as a delete. */
    void requireNoAddedColumns() {
        List<FieldDefinition> columns;
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            columns = new Tables(metastore).get(table.name()).storage().columns();
        }
        if (columns.size() > table.columns().size()) {
            throw new SkepException(
                            ErrorCode.SCHEMA_CHANGED,
                            "the job would lose values of the column %s, which was added to %s under it"
                                    .formatted(
                                            columns.get(table.columns().size()).name(), table.name()),
                            "Its source has so many changes that a checkpoint falls between a row and its successor.")
                    .withAdvice("List the INSERT's columns, or let it write that one too, and give the command again.");
        }
    }
}
