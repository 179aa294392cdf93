package dev.skep.core.metastore;

import dev.skep.core.table.TableName;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ForeignKeysRequest;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * One column of a foreign key. Neither Hive nor Skep enforces such a key.
 *
 * @param position within the key, from 1
 */
public record ForeignKeyPart(
        String name,
        int position,
        TableName child,
        String childColumn,
        TableName parent,
        String parentColumn,
        @Nullable String parentKeyName) {
    /** The keys from one table to another. A name that is null stands for any. */
    public static List<ForeignKeyPart> between(
            MetastoreConnection metastore,
            @Nullable String parentDatabase,
            @Nullable String parentTable,
            @Nullable String childDatabase,
            @Nullable String childTable) {
        ForeignKeysRequest request = new ForeignKeysRequest(parentDatabase, parentTable, childDatabase, childTable);
        request.setCatName(metastore.catalog());
        try {
            return metastore.repeatable(client -> client.get_foreign_keys(request)).getForeignKeys().stream()
                    .map(key -> new ForeignKeyPart(
                            key.getFk_name(),
                            key.getKey_seq(),
                            new TableName(key.getFktable_db(), key.getFktable_name()),
                            key.getFkcolumn_name(),
                            new TableName(key.getPktable_db(), key.getPktable_name()),
                            key.getPkcolumn_name(),
                            key.getPk_name()))
                    .toList();
        } catch (TException e) {
            throw MetastoreConnection.refused("list the foreign keys", e);
        }
    }
}
