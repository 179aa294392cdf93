package dev.skep.core.metastore;

import dev.skep.core.HiveVersion;
import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.NotNullConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.PrimaryKeysRequest;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.thrift.TException;

/** A primary key or a NOT NULL as it was declared, for showing. {@link Constraints} has what they mean for queries. */
public record NamedConstraint(
        Kind kind, String name, List<String> columns, boolean enabled, boolean validated, boolean reliedOn) {
    /** The kinds that Skep can declare. */
    public enum Kind {
        PRIMARY_KEY,
        NOT_NULL
    }

    /** The table's key, and then its NOT NULL constraints by name. */
    public static List<NamedConstraint> allOf(MetastoreConnection metastore, TableName table) {
        if (metastore.version() == HiveVersion.HIVE_2) {
            return List.of();
        }
        PrimaryKeysRequest keyRequest = new PrimaryKeysRequest(table.database(), table.table());
        keyRequest.setCatName(metastore.catalog());
        NotNullConstraintsRequest notNullRequest =
                new NotNullConstraintsRequest(metastore.catalog(), table.database(), table.table());
        try {
            List<NamedConstraint> all = new ArrayList<>();
            List<SQLPrimaryKey> key =
                    metastore.repeatable(client -> client.get_primary_keys(keyRequest)).getPrimaryKeys().stream()
                            .sorted(Comparator.comparingInt(SQLPrimaryKey::getKey_seq))
                            .toList();
            if (!key.isEmpty()) {
                SQLPrimaryKey first = key.get(0);
                all.add(new NamedConstraint(
                        Kind.PRIMARY_KEY,
                        first.getPk_name(),
                        key.stream().map(SQLPrimaryKey::getColumn_name).toList(),
                        first.isEnable_cstr(),
                        first.isValidate_cstr(),
                        first.isRely_cstr()));
            }
            metastore
                    .repeatable(client -> client.get_not_null_constraints(notNullRequest))
                    .getNotNullConstraints()
                    .stream()
                    .map(notNull -> new NamedConstraint(
                            Kind.NOT_NULL,
                            notNull.getNn_name(),
                            List.of(notNull.getColumn_name()),
                            notNull.isEnable_cstr(),
                            notNull.isValidate_cstr(),
                            notNull.isRely_cstr()))
                    .sorted(Comparator.comparing(NamedConstraint::name))
                    .forEach(all::add);
            return all;
        } catch (TException e) {
            throw MetastoreConnection.refused("list the constraints of " + table, e);
        }
    }
}
