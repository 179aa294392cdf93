package dev.skep.ops;

import dev.skep.core.HiveVersion;
import dev.skep.core.table.Bucketing;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.orc.TypeDescription;

/** Descriptions of tables that exist in no metastore. */
public final class TestTables {
    private TestTables() {}

    /** A full ACID table in the database {@code db} with one column {@code v}. Each key is like {@code "hr int"}. */
    public static HiveTable partitionedBy(String name, String... keys) {
        return of(name, HiveTable.Kind.FULL_ACID, keys);
    }

    public static HiveTable of(String name, HiveTable.Kind kind, String... keys) {
        return new HiveTable(
                new TableName("db", name),
                0,
                "file:/warehouse/" + name,
                List.of(column("v string")),
                Stream.of(keys).map(TestTables::column).toList(),
                Bucketing.NONE,
                Map.of(),
                HiveVersion.HIVE_4,
                kind,
                new FileEncoding(StorageFormat.ORC, "struct<v:string>", Map.of()));
    }

    private static Column column(String declaration) {
        String[] words = declaration.split(" ", 2);
        return new Column(words[0], TypeDescription.fromString(words[1]));
    }
}
