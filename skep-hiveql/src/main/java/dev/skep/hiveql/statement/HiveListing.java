package dev.skep.hiveql.statement;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A SHOW or a DESCRIBE that is to be answered in Hive's layout. The keys of a partition are in lower case. */
public sealed interface HiveListing extends Statement {
    @Override
    default Effect effect() {
        return Effect.DESCRIPTION;
    }

    /** SHOW DATABASES or SHOW SCHEMAS. */
    record ShowDatabases(Optional<String> pattern) implements HiveListing {}

    /** SHOW TABLES, which lists the views too, or SHOW VIEWS. */
    record ShowTables(boolean onlyViews, Optional<String> database, Optional<String> pattern) implements HiveListing {}

    /** SHOW FUNCTIONS. */
    record ShowFunctions(Optional<String> pattern) implements HiveListing {}

    /** SHOW COLUMNS. */
    record ShowColumns(List<String> table, Optional<String> pattern) implements HiveListing {}

    /** SHOW PARTITIONS, with values for some of the keys. */
    record ShowPartitions(List<String> table, Map<String, String> values, int limit) implements HiveListing {}

    /** SHOW TBLPROPERTIES, for all of them or for one. */
    record ShowProperties(List<String> table, Optional<String> key) implements HiveListing {}

    /** SHOW CREATE TABLE. */
    record ShowCreateTable(List<String> table) implements HiveListing {}

    /** DESCRIBE DATABASE. */
    record DescribeDatabase(List<String> database, boolean extended) implements HiveListing {}

    /** DESCRIBE of a table, or of the partition with those values. */
    record DescribeTable(List<String> table, Map<String, String> partition, Detail detail) implements HiveListing {}

    /** The word after DESCRIBE. */
    enum Detail {
        NONE,
        EXTENDED,
        FORMATTED
    }
}
