package dev.skep.mysqlcdc.capture;

import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.List;
import java.util.Optional;

/** What a consumer wants of a server. Only a change to these tables and columns can stop it. */
public interface Subscription {
    boolean includes(MysqlTableName table);

    /** The names of the wanted columns, in any case. A consumer that follows changes of schema returns the table's own. */
    List<String> columns(TableSchema table);

    /** The columns by which the consumer tells the table's rows apart, or none. */
    List<String> key(TableSchema table);

    /** Throws if the consumer cannot take such rows. It is asked before the first, and after each change of schema. */
    void check(Layout layout, Server server);

    /** The column by which to cut tables into chunks, if not by the first of a key. */
    default Optional<String> chunkColumn() {
        return Optional.empty();
    }

    /** Whether to go on past such a change, and leave the consumer's rows as they were. */
    default boolean ignores(UnloggedChange change) {
        return false;
    }

    /** Whether a table that gh-ost or pt-online-schema-change swaps in is taken for the same rows. */
    default boolean followsOnlineSchemaChanges() {
        return false;
    }

    /** Whether a new table is left alone until it gets a snapshot, rather than followed from its CREATE TABLE. */
    default boolean snapshotsNewTables() {
        return false;
    }
}
