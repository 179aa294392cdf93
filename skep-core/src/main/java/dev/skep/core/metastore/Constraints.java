package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.table.SparkTable;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.DefaultConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.NotNullConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.PrimaryKeysRequest;
import org.apache.hadoop.hive.metastore.api.SQLDefaultConstraint;
import org.apache.hadoop.hive.metastore.api.SQLNotNullConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/**
 * The constraints of a table that bear on queries.
 *
 * @param notNull the columns that Hive keeps free of NULL, or has been told to rely on
 * @param primaryKey the key's columns in order, or none
 * @param keyName the key's name, or empty to let the metastore choose one
 * @param keyIsReliable whether the key is RELY, so that an optimizer may take it as true
 */
public record Constraints(Set<String> notNull, List<String> primaryKey, String keyName, boolean keyIsReliable) {
    public static final Constraints NONE = new Constraints(Set.of(), List.of(), "", false);

    public Constraints {
        notNull = Set.copyOf(notNull);
        primaryKey = List.copyOf(primaryKey);
    }

    public static Constraints read(MetastoreConnection metastore, TableDefinition definition) {
        Table table = definition.thrift();
        if (metastore.version() == HiveVersion.HIVE_2) {
            return NONE;
        }
        PrimaryKeysRequest keyRequest = new PrimaryKeysRequest(table.getDbName(), table.getTableName());
        keyRequest.setCatName(catalogOf(table));
        NotNullConstraintsRequest notNullRequest =
                new NotNullConstraintsRequest(catalogOf(table), table.getDbName(), table.getTableName());
        try {
            List<SQLPrimaryKey> key =
                    metastore.repeatable(client -> client.get_primary_keys(keyRequest)).getPrimaryKeys().stream()
                            .sorted(Comparator.comparingInt(SQLPrimaryKey::getKey_seq))
                            .toList();
            Set<String> notNull = metastore
                    .repeatable(client -> client.get_not_null_constraints(notNullRequest))
                    .getNotNullConstraints()
                    .stream()
                    .filter(constraint -> constraint.isEnable_cstr() || constraint.isRely_cstr())
                    .map(SQLNotNullConstraint::getColumn_name)
                    .collect(Collectors.toSet());
            return new Constraints(
                    notNull,
                    key.stream().map(SQLPrimaryKey::getColumn_name).toList(),
                    key.isEmpty() ? "" : key.get(0).getPk_name(),
                    !key.isEmpty() && key.get(0).isRely_cstr());
        } catch (TException e) {
            throw MetastoreConnection.refused(
                    "list the constraints of " + table.getDbName() + "." + table.getTableName(), e);
        }
    }

    /** The columns that have a DEFAULT. */
    public static Set<String> defaults(MetastoreConnection metastore, String database, String table) {
        Optional<TableDefinition> stored = new Tables(metastore).find(new TableName(database, table));
        Optional<SparkTable> spark = stored.flatMap(SparkTable::of);
        if (spark.isPresent()) {
            return spark.get().columnsWithDefaults();
        }
        if (stored.isEmpty() || metastore.version() == HiveVersion.HIVE_2) {
            return Set.of();
        }
        DefaultConstraintsRequest request = new DefaultConstraintsRequest(metastore.catalog(), database, table);
        try {
            return metastore
                    .repeatable(client -> client.get_default_constraints(request))
                    .getDefaultConstraints()
                    .stream()
                    .filter(SQLDefaultConstraint::isEnable_cstr)
                    .map(SQLDefaultConstraint::getColumn_name)
                    .collect(Collectors.toSet());
        } catch (TException e) {
            throw MetastoreConnection.refused("list the defaults of " + database + "." + table, e);
        }
    }

    /** For a statement that would write NULL to the columns that it leaves out. */
    public static void requireNoDefaults(MetastoreConnection metastore, TableName table, List<String> leftOut) {
        Set<String> defaults = defaults(metastore, table.database(), table.table());
        for (String column : leftOut) {
            if (defaults.contains(column)) {
                throw new SkepException(
                                ErrorCode.UNSUPPORTED_OPERATION,
                                "the DEFAULT of %s in %s is not supported".formatted(column, table))
                        .withAdvice("List the column, and give it a value.");
            }
        }
    }

    List<SQLPrimaryKey> primaryKeyOf(Table table) {
        List<SQLPrimaryKey> parts = new ArrayList<>();
        for (String column : primaryKey) {
            SQLPrimaryKey part = new SQLPrimaryKey();
            part.setCatName(catalogOf(table));
            part.setTable_db(table.getDbName());
            part.setTable_name(table.getTableName());
            part.setColumn_name(column);
            part.setKey_seq(parts.size() + 1);
            if (!keyName.isEmpty()) {
                part.setPk_name(keyName);
            }
            part.setRely_cstr(keyIsReliable);
            parts.add(part);
        }
        return parts;
    }

    List<SQLNotNullConstraint> notNullOf(Table table) {
        Set<String> partitionColumns =
                table.getPartitionKeys().stream().map(FieldSchema::getName).collect(Collectors.toSet());
        List<SQLNotNullConstraint> constraints = new ArrayList<>();
        for (String column : notNull) {
            SQLNotNullConstraint constraint = new SQLNotNullConstraint();
            constraint.setCatName(catalogOf(table));
            constraint.setTable_db(table.getDbName());
            constraint.setTable_name(table.getTableName());
            constraint.setColumn_name(column);
            // Hive enforces nothing on external tables or on partition columns.
            constraint.setEnable_cstr(
                    "MANAGED_TABLE".equals(table.getTableType()) && !partitionColumns.contains(column));
            constraint.setRely_cstr(true);
            constraints.add(constraint);
        }
        return constraints;
    }

    private static String catalogOf(Table table) {
        return MetastoreSession.catalogNamed(Objects.requireNonNullElse(table.getCatName(), ""));
    }
}
