package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.CANNOT_RESUME;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Where to follow the binlog from.
 *
 * @param schemas the schemas that batches have given
 * @param approximate schemas from Debezium. One may lack detail, or include DDL that comes just after the position
 * @param chunks the whole snapshot, if there was one
 */
public record Start(
        BinlogPosition position,
        Map<MysqlTableName, TableSchema> schemas,
        Map<MysqlTableName, TableSchema> approximate,
        List<Chunk.Finished> chunks) {

    /** Where to go on after a batch. */
    public Start after(Batch batch) {
        Map<MysqlTableName, TableSchema> all = batch.schemas().isEmpty() ? schemas : new HashMap<>(schemas);
        batch.schemas().forEach(schema -> all.put(schema.name(), schema));
        return new Start(batch.position(), all, approximate, chunks);
    }

    /** The schema of each table at the point from which its changes matter. */
    Map<MysqlTableName, TableSchema> resolve(Server server, Subscription subscription, ChunkFilter snapshot) {
        Set<MysqlTableName> tables = new LinkedHashSet<>(schemas.keySet());
        if (subscription.snapshotsNewTables()
                && !chunks.isEmpty()
                && !snapshot.tables().containsAll(tables)) {
            tables.removeAll(snapshot.tables());
            throw CANNOT_RESUME.error(
                    "the job has read MySQL's table " + tables.iterator().next()
                            + " since it was made, and would now read it again",
                    "Leave out 'scan.newly-added-table.enabled', or start over with it.",
                    START_OVER);
        }
        tables.addAll(snapshot.tables());
        if (chunks.isEmpty() || !subscription.snapshotsNewTables()) {
            tables.addAll(approximate.keySet());
        }
        if (tables.isEmpty()) {
            tables.addAll(server.tables(subscription::includes));
        }
        Map<MysqlTableName, TableSchema> resolved = new LinkedHashMap<>();
        Set<MysqlTableName> unknown = new LinkedHashSet<>();
        for (MysqlTableName table : tables) {
            TableSchema known = schemas.containsKey(table) ? schemas.get(table) : snapshot.earliestSchema(table);
            if (known == null) {
                unknown.add(table);
            } else {
                resolved.put(table, known);
            }
        }
        if (!unknown.isEmpty()) {
            LookAhead ahead = new LookAhead(server, position, unknown);
            for (MysqlTableName table : unknown) {
                TableSchema schema =
                        ahead.unchangedSchema(table).orElse(approximate.getOrDefault(table, TableSchema.absent(table)));
                if (schema.isAbsent() && !chunks.isEmpty()) {
                    throw CANNOT_RESUME.error(
                            "the columns of MySQL's table " + table + " have changed during its snapshot",
                            "The savepoint does not have the columns from before that change.",
                            START_OVER);
                }
                resolved.put(table, schema);
            }
        }
        return resolved;
    }
}
