package dev.skep.flink.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Old files under a table that has changed since. */
@Tag("long")
class ColumnChangesIT {
    @OnBothHives
    void eachPartitionIsReadByItsOwnFormatAndColumns(Session session) {
        session.sql(
                "CREATE EXTERNAL TABLE t (n INT, f FLOAT, d DECIMAL(6,2), s STRING, k SMALLINT) PARTITIONED BY (p STRING)");
        for (String format : List.of("TEXTFILE", "PARQUET", "ORC")) {
            session.sql(
                    "ALTER TABLE t SET FILEFORMAT " + format,
                    "INSERT INTO t VALUES (7, CAST(0.1 AS FLOAT), 1.50, '2.5', CAST(3 AS SMALLINT), '%s')"
                            .formatted(format));
        }
        session.sql(
                "ALTER TABLE t CHANGE n n STRING",
                "ALTER TABLE t CHANGE COLUMN f f DOUBLE COMMENT 'wider'",
                "ALTER TABLE t CHANGE d d DECIMAL(10,1)",
                "ALTER TABLE t MODIFY k BIGINT",
                "ALTER TABLE t CHANGE k renamed BIGINT",
                "ALTER TABLE t ADD COLUMNS (later STRING)");

        String others = "SELECT n, d, s, renamed, later, p FROM t";
        assertThat(session.query(others)).hasSize(3).containsExactlyInAnyOrderElementsOf(session.inHive(others));
        // Hive fails on a FLOAT in an old Parquet partition that has become a DOUBLE.
        String widened = "SELECT f, p FROM t WHERE p <> 'PARQUET'";
        assertThat(session.query(widened)).hasSize(2).containsExactlyInAnyOrderElementsOf(session.inHive(widened));
        assertThat(session.sql("SELECT f FROM t WHERE p = 'PARQUET'")).containsExactly(String.valueOf((double) 0.1f));
        session.assertFails(
                "INSERT INTO t VALUES ('1', 1, 1, '1', 1, 'x', 'TEXTFILE')",
                ErrorCode.UNSUPPORTED_TABLE,
                "It is stored as TEXT");
    }

    @OnBothHives
    void anAddedColumnIsNotHiddenByAnOldPartition(Session session) {
        for (String storage : List.of("STORED AS TEXTFILE", "STORED AS PARQUET", Session.ACID)) {
            session.sql(
                    "CREATE TABLE t (id INT) PARTITIONED BY (p STRING) " + storage,
                    "INSERT INTO t VALUES (1, 'a')",
                    "ALTER TABLE t ADD COLUMNS (note STRING)",
                    "INSERT INTO t VALUES (2, 'n', 'a'), (3, 'm', 'b')");

            assertThat(session.inHive("SELECT * FROM t"))
                    .as(storage)
                    .containsExactlyInAnyOrder("1\tNULL\ta", "2\tn\ta", "3\tm\tb")
                    .containsExactlyInAnyOrderElementsOf(session.query("SELECT * FROM t"));
            session.sql("DROP TABLE t");
        }
    }

    @OnBothHives
    void aParquetTimestampIsTheSameInEveryZone(Session session) {
        session.inHive(
                "CREATE EXTERNAL TABLE t (id INT, ts TIMESTAMP, day DATE) STORED AS PARQUET",
                "INSERT INTO t VALUES (1, '2024-03-10 05:15:00', '1200-06-15')");
        String insert = "INSERT INTO t VALUES (%d, TIMESTAMP '2024-03-10 %s:00', DATE '1200-06-15')";
        session.set("table.local-time-zone", "America/Los_Angeles").sql(insert.formatted(2, "05:15"));
        session.assertFails(
                insert.formatted(3, "02:30"), ErrorCode.VALUE_DOES_NOT_FIT, "never occurred in America/Los_Angeles");

        assertThat(session.inHive("SELECT ts, day FROM t"))
                .hasSize(2)
                .containsOnly("2024-03-10 05:15:00.0\t1200-06-15");
        for (String zone : List.of("UTC", TestHive.ZONE)) {
            assertThat(session.set("table.local-time-zone", zone).query("SELECT ts, `day` FROM t"))
                    .hasSize(2)
                    .containsOnly("2024-03-10T05:15\t1200-06-15");
        }
        assertThat(session.inHive("SELECT count(*), max(id) FROM t"))
                .as("not from stale statistics")
                .containsExactly("2\t2");
    }

    @OnBothHives
    void parquetOfOtherWritersReadsAsInHive(Session session) throws IOException {
        session.inHive(
                "CREATE EXTERNAL TABLE t (id BIGINT, price DECIMAL(7,2), old ARRAY<INT>, bare ARRAY<INT>, s STRUCT<x:INT,y:STRING>,"
                        + " absent STRING, ts TIMESTAMP) STORED AS PARQUET");
        MessageType schema = MessageTypeParser.parseMessageType("""
                message other {
                  optional int96 ts; required int32 ID; required binary price (DECIMAL(7,2));
                  optional group old (LIST) { repeated int32 array; }
                  repeated int32 bare;
                  optional group s { optional binary y (UTF8); optional int32 z; }
                }""");
        Group row = new SimpleGroup(schema)
                .append("ts", new NanoTime(2_460_380, 0))
                .append("ID", 1)
                .append(
                        "price",
                        Binary.fromConstantByteArray(BigInteger.valueOf(12_345).toByteArray()))
                .append("bare", 5)
                .append("bare", 6);
        row.addGroup("old").append("array", 3).append("array", 4);
        row.addGroup("s").append("y", "why").append("z", 0);
        Files.createDirectories(session.directory("t"));
        try (var writer = ExampleParquetWriter.builder(
                        new LocalOutputFile(session.directory("t").resolve("part.parquet")))
                .withType(schema)
                .build()) {
            writer.write(row);
        }

        assertThat(session.inHive("SELECT * FROM t"))
                .containsExactly("1\t123.45\t[3,4]\t[5,6]\t{\"x\":null,\"y\":\"why\"}\tNULL\t2024-03-10 08:00:00.0");
        assertThat(session.set("table.local-time-zone", TestHive.ZONE).rows("SELECT * FROM t"))
                .containsExactly(Row.of(
                        1L,
                        new BigDecimal("123.45"),
                        new Integer[] {3, 4},
                        new Integer[] {5, 6},
                        Row.of(null, "why"),
                        null,
                        LocalDateTime.parse("2024-03-10T08:00")));
    }

    @Test
    void flinksSyntaxNeverMovesValuesToAnotherColumn() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql(
                    "CREATE TABLE text (a INT, b INT) PARTITIONED BY (p INT) STORED AS TEXTFILE",
                    "CREATE TABLE named (a INT, b INT) STORED AS PARQUET",
                    "ALTER TABLE text ADD c STRING",
                    "ALTER TABLE text RENAME a TO z",
                    "ALTER TABLE named DROP a");

            session.assertRefused("ALTER TABLE text DROP c", ErrorCode.UNSUPPORTED_OPERATION, "by position");
            session.assertRefused("ALTER TABLE text DROP b", ErrorCode.UNSUPPORTED_OPERATION, "by position");
            session.assertRefused(
                    "ALTER TABLE text MODIFY b INT FIRST", ErrorCode.UNSUPPORTED_OPERATION, "by position");
            session.sql("CREATE TABLE parts (a INT, b INT) PARTITIONED BY (p INT) STORED AS PARQUET");
            session.assertRefused("ALTER TABLE parts DROP a", ErrorCode.UNSUPPORTED_OPERATION, "by position");
            session.assertRefused("ALTER TABLE named RENAME b TO c", ErrorCode.UNSUPPORTED_OPERATION, "by name");
            assertThat(session.sql("DESCRIBE text")).containsExactly("z", "b", "c", "p");
            assertThat(session.sql("DESCRIBE named")).containsExactly("b");
        }
    }
}
