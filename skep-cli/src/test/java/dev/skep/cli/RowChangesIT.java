package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** MERGE, UPDATE and DELETE, and the changes that come through Kafka. */
class RowChangesIT extends WithHome {
    private static final String MERGE = """
            MERGE INTO %s AS t USING %s_new s ON t.id = s.id
            WHEN MATCHED AND s.v IS NULL THEN DELETE
            WHEN MATCHED AND s.v <> 'keep' THEN UPDATE SET v = CASE WHEN t.v = 'a' THEN 'was a' ELSE s.v END
            WHEN NOT MATCHED AND s.id > 0 THEN INSERT VALUES (s.id, s.v, 'added')""";

    @ParameterizedTest
    @EnumSource
    void aMergeGivesWhatHivesOwnGives(HiveRelease release) {
        TestHive hive = TestHive.of(release);
        String twin = name + "_twin";
        String conf = "--hive-conf-dir=" + hive.confDir();
        StringBuilder tables = new StringBuilder("""
                CREATE TABLE ${t}_new (id INT, v STRING) STORED AS ORC;
                INSERT INTO ${t}_new VALUES (1, 'x'), (2, CAST(NULL AS STRING)), (3, 'keep'), (5, 'y'), (6, 'z'), (-7, 'no'), (CAST(NULL AS INT), 'no');
                """);
        for (String table : List.of(name, twin)) {
            tables.append("""
                    CREATE TABLE %s (id INT, v STRING) PARTITIONED BY (p STRING) CLUSTERED BY (id) INTO 2 BUCKETS
                    STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
                    INSERT INTO %s VALUES (1, 'a', 'p'), (1, 'b', 'q'), (2, 'b', 'p'), (3, 'c', 'q'), (4, 'd', 'q'), (5, 'e', 'p');
                    """.formatted(table, table));
        }

        skep("sql", conf, "--var", "t=" + name, "-e", tables + MERGE.formatted(name, name))
                .succeeds();
        hive.execute(MERGE.formatted(twin, name));

        assertThat(hive.query("SELECT * FROM " + name))
                .contains("1\twas a\tp", "6\tz\tadded")
                .containsExactlyInAnyOrderElementsOf(hive.query("SELECT * FROM " + twin));
    }

    @Test
    void aListOfColumnsInHiveQlLeavesTheOthersAlone() {
        assertThat(sql("""
                SET table.sql-dialect=hive;
                CREATE TABLE ${t} (id INT, a INT, b STRING, PRIMARY KEY (id) DISABLE NOVALIDATE) PARTITIONED BY (p STRING)
                STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
                INSERT INTO ${t} VALUES (1, 1, 'one', 'x');
                INSERT INTO ${t} PARTITION (p = 'y') (a, id) VALUES (2, 1);
                SELECT * FROM ${t}""")).containsExactly("1\t2\tone\ty");
    }

    @Test
    void aStatementThatCannotBeDoneExactlyChangesNothing() {
        sql(
                "CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, v VARCHAR(3)) TBLPROPERTIES ('sink.version-column' = 'v');"
                        + " INSERT INTO ${t} VALUES (1, 'a'), (2, 'b')");
        Function<String, String> refusal =
                statement -> skep("sql", "-e", statement.formatted(name)).fails();
        String merge = "MERGE INTO %s t USING (VALUES (1, 'x'), (1, 'y')) s (id, v) ON t.id = s.id WHEN MATCHED THEN ";

        assertThat(refusal.apply(merge + "UPDATE SET v = s.v")).startsWith("error[AMBIGUOUS_MERGE]");
        assertThat(refusal.apply("MERGE INTO %s t USING (VALUES (2, 'x')) s (id, v) ON t.v = s.v"
                        + " WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v)"))
                .startsWith("error[DUPLICATE_KEY]");
        assertThat(refusal.apply(merge + "UPDATE SET w = s.v")).contains("has no column 'w'");
        assertThat(refusal.apply(merge + "UPSERT")).contains("expected DELETE or UPDATE, but found 'UPSERT'");
        assertThat(refusal.apply("UPDATE %s SET v = v || 'long'")).startsWith("error[VALUE_DOES_NOT_FIT]");
        assertThat(refusal.apply("UPDATE %s SET v = ARRAY[id]")).contains("Cast the value");
        assertThat(refusal.apply("UPDATE %s /*+ OPTIONS('a'='b') */ SET v = 'long'"))
                .contains("no hint");

        assertThat(sql("UPDATE ${t} SET v = 'new' WHERE id = 2; DELETE FROM ${t} WHERE v = 'z'; SELECT * FROM ${t}"))
                .containsExactlyInAnyOrder("1\ta", "2\tnew");
        assertThat(sql("MERGE INTO ${t} t USING (VALUES (2, 'x'), (3, 'y')) s (id, v) ON t.id = s.id"
                        + " WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v);"
                        + " SELECT * FROM ${t}"))
                .containsExactlyInAnyOrder("1\ta", "2\tx", "3\ty");
    }

    static Stream<Arguments> forms() {
        return Stream.of(
                Arguments.of(
                        "'connector' = 'kafka', 'scan.startup.mode' = 'earliest-offset', 'value.format' = 'debezium-json'",
                        """
                        1 {"op":"u","before":{"id":1,"v":"a"},"after":{"id":1,"v":"b"}}
                        2 {"op":"d","before":{"id":2,"v":"a"},"after":null}
                        2
                        4 {"op":"c","before":null,"after":{"id":4,"v":"b"}}"""),
                Arguments.of(
                        "'connector' = 'kafka', 'scan.startup.mode' = 'earliest-offset', 'value.format' = 'canal-json'",
                        """
                        1 {"type":"UPDATE","isDdl":false,"data":[{"id":"1","v":"b"}],"old":[{"v":"a"}]}
                        2 {"type":"DELETE","isDdl":false,"data":[{"id":"2","v":"a"}],"old":null}
                        4 {"type":"INSERT","isDdl":false,"data":[{"id":"4","v":"b"}],"old":null}"""),
                Arguments.of("'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'", """
                        1 {"id":1,"v":"b"}
                        2
                        4 {"id":4,"v":"b"}"""));
    }

    /** Each line is a record's key and its value, if it has one. */
    @ParameterizedTest
    @MethodSource("forms")
    void changesFromKafkaReachRowsThatTheJobHasNeverSeen(String form, String records) throws IOException {
        send(records);

        skep("run", script("""
                CREATE TABLE ${t} (id DECIMAL(3), v STRING) TBLPROPERTIES ('sink.primary-key' = 'id');
                INSERT INTO ${t} VALUES (1, 'a'), (2, 'a'), (3, 'a');
                CREATE TEMPORARY TABLE changes (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH (
                  %s, 'topic' = '${t}', 'properties.bootstrap.servers' = '${kafka}', 'scan.bounded.mode' = 'latest-offset');
                INSERT INTO ${t} SELECT * FROM changes
                """.formatted(form))).succeeds();

        assertThat(sql("SELECT * FROM ${t}")).containsExactlyInAnyOrder("1\tb", "3\ta", "4\tb");
    }

    @Test
    @Tag("long")
    void tombstonesPassAFilterAndAWatermarkAndOutrankLateUpdates() throws IOException {
        send("""
                1
                2
                2 {"id":2,"v":4}
                3 {"id":3,"v":6}""");

        skep("run", script("""
                CREATE TABLE ${t} (id INT, v INT, sent TIMESTAMP)
                TBLPROPERTIES ('sink.primary-key' = 'id', 'sink.version-column' = 'v');
                INSERT INTO ${t} (id, v) VALUES (1, 5), (2, 5), (3, 5);
                CREATE TEMPORARY TABLE changes (
                  id INT PRIMARY KEY NOT ENFORCED, v INT, sent TIMESTAMP(3) METADATA FROM 'timestamp', WATERMARK FOR sent AS sent
                ) WITH (
                  'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json', 'topic' = '${t}',
                  'properties.bootstrap.servers' = '${kafka}', 'scan.bounded.mode' = 'latest-offset');
                INSERT INTO ${t} SELECT * FROM changes WHERE v > 0
                """)).succeeds();

        assertThat(sql("SELECT id, v FROM ${t}")).containsExactly("3\t6");
    }

    @Test
    @Tag("long")
    void aRecordThatKafkaHasTwiceIsNoSecondRow() throws IOException {
        send("""
                1 {"op":"c","after":{"id":1,"v":1}}
                1 {"op":"c","after":{"id":1,"v":1}}
                1 {"op":"d","before":{"id":1,"v":1}}
                2 {"op":"c","after":{"id":2,"v":1}}
                2 {"op":"c","after":{"id":2,"v":2}}
                2 {"op":"d","before":{"id":2,"v":2}}
                3 {"op":"c","after":{"id":3,"v":3}}""");

        skep("run", script("""
                CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, v INT, seen TIMESTAMP);
                CREATE TEMPORARY TABLE changes (id INT, v INT, seen TIMESTAMP(3) METADATA FROM 'timestamp') WITH (
                  'connector' = 'kafka', 'format' = 'debezium-json', 'scan.startup.mode' = 'earliest-offset', 'topic' = '${t}',
                  'properties.bootstrap.servers' = '${kafka}', 'scan.bounded.mode' = 'latest-offset');
                INSERT INTO ${t} SELECT * FROM changes
                """)).succeeds();

        assertThat(sql("SELECT id, v FROM ${t}")).containsExactly("3\t3");
    }

    private void send(String records) {
        try (KafkaProducer<String, String> kafka = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker()), new StringSerializer(), new StringSerializer())) {
            records.lines()
                    .map(line -> kafka.send(new ProducerRecord<>(
                            name, "{\"id\":" + line.charAt(0) + "}", line.length() > 1 ? line.substring(2) : null)))
                    .forEach(sent -> assertThat(sent).succeedsWithin(Invocation.PATIENCE));
        }
    }
}
