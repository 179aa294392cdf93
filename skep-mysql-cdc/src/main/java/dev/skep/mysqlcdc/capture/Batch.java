package dev.skep.mysqlcdc.capture;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.schema.TableSchema;
import java.util.List;

/**
 * Changes, and what to store with them so that reading can go on after them.
 *
 * @param schemas the tables' schemas at the position, as far as earlier batches of the same reader have not given them
 */
public record Batch(List<Change> changes, BinlogPosition position, List<TableSchema> schemas) {}
