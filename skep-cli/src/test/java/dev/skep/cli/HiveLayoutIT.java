package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import dev.skep.core.ErrorCode;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.Secrets;
import dev.skep.jobs.run.RunStore;
import dev.skep.local.Home;
import dev.skep.local.Services;
import dev.skep.sql.Operation;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.script.SourceText;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SHOW and DESCRIBE in Hive's layout, against a real HiveServer2 on the same metastore. No statement here starts a job. */
class HiveLayoutIT {
    private record Silent(Interruption interruption) implements Caller {
        @Override
        public void progress(String line) {}
    }

    @TempDir
    static Path directory;

    private static TestHive hive;
    private static String database;
    private static Services services;
    private static SqlSession skep;

    @BeforeAll
    static void createTables() throws IOException {
        hive = TestHive.of(HiveRelease.HIVE_4_0);
        database = hive.newDatabase();
        services = new Services(Home.open(directory.resolve("home")), line -> {});
        hive.execute(
                "ALTER DATABASE " + database + " SET DBPROPERTIES ('b' = '2', 'a' = '1')",
                "USE " + database,
                """
                CREATE TABLE plain (
                  id INT COMMENT 'the "id"', name VARCHAR(10), m MAP<STRING, DECIMAL(10,2)>,
                  s STRUCT<a:INT, b:ARRAY<STRUCT<c:DECIMAL(5,1), d:MAP<INT, STRUCT<e:DATE>>>>> COMMENT 'it\\'s\\ta\\nb\\\\ 中')
                COMMENT 'a \\'table\\'; 中'""",
                """
                CREATE TABLE acid (id INT NOT NULL, n INT, v STRING, PRIMARY KEY (n, id) DISABLE NOVALIDATE RELY)
                PARTITIONED BY (dt STRING COMMENT 'day', hr INT) CLUSTERED BY (id, n) INTO 4 BUCKETS STORED AS ORC
                TBLPROPERTIES ('transactional' = 'true', 'k' = 'a"b\\\\c', 'empty' = '')""",
                "ALTER TABLE acid ADD PARTITION (dt = '2024-05-20', hr = 10) PARTITION (dt = '2024-05-20', hr = 9)"
                        + " PARTITION (dt = 'a:b', hr = 9)",
                """
                CREATE EXTERNAL TABLE ext_t (a INT, b UNIONTYPE<INT>) PARTITIONED BY (p STRING)
                CLUSTERED BY (a) SORTED BY (a DESC) INTO 2 BUCKETS
                ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' COLLECTION ITEMS TERMINATED BY '\\002' NULL DEFINED AS '无'""",
                "CREATE TABLE required (id INT CONSTRAINT one_%1$s NOT NULL, v STRING CONSTRAINT two_%1$s NOT NULL) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')"
                        .formatted(database),
                "CREATE VIEW v (x COMMENT 'ex', y) COMMENT 'of plain' AS SELECT id,\n name FROM plain",
                "CREATE FUNCTION shout AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'");
        skep = open(config().withHiveClient(true), database);
        // Hive is the oracle for Skep's own tables too.
        run(
                skep,
                "CREATE TABLE own (id BIGINT, at TIMESTAMP) PARTITIONED BY (dt DATE); ALTER TABLE own ADD PARTITION (dt = '2024-05-20')");
    }

    @AfterAll
    static void close() {
        skep.close();
        services.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SHOW DATABASES",
                "SHOW SCHEMAS LIKE 'DEF%'",
                "SHOW TABLES",
                "SHOW TABLES IN `$db`",
                "SHOW TABLES FROM $db LIKE '%_i%'",
                "SHOW TABLES LIKE '_'",
                "SHOW TABLES LIKE '%\\_%'",
                "SHOW TABLES 'ext_t'",
                "SHOW TABLES LIKE '.'",
                "SHOW VIEWS",
                "SHOW VIEWS IN `$db` LIKE 'w%'",
                "SHOW FUNCTIONS LIKE 'concat%'",
                "SHOW FUNCTIONS LIKE '$db.%'",
                "SHOW FUNCTIONS LIKE 'row_number'",
                "SHOW COLUMNS IN acid",
                "SHOW COLUMNS FROM acid IN $db LIKE 'd*|v'",
                "SHOW PARTITIONS $db.acid",
                "SHOW PARTITIONS acid PARTITION (HR = '09')",
                "SHOW PARTITIONS acid PARTITION (dt = 'a:b')",
                "SHOW PARTITIONS acid PARTITION (hr = 5)",
                "SHOW PARTITIONS acid LIMIT 1",
                "SHOW PARTITIONS ext_t",
                "SHOW PARTITIONS own",
                "SHOW TBLPROPERTIES acid",
                "SHOW TBLPROPERTIES plain",
                "SHOW TBLPROPERTIES acid('transactional')",
                "SHOW TBLPROPERTIES acid('missing')",
                "SHOW CREATE TABLE plain",
                "SHOW CREATE TABLE acid",
                "SHOW CREATE TABLE `$db`.`ext_t`",
                "SHOW CREATE TABLE required",
                "SHOW CREATE TABLE own",
                "SHOW CREATE TABLE v",
                "DESCRIBE plain",
                "-- A comment.\ndesc $db.ACID",
                "DESCRIBE ext_t",
                "DESCRIBE own",
                "DESCRIBE v",
                "DESCRIBE FORMATTED plain",
                "DESCRIBE FORMATTED acid",
                "DESCRIBE FORMATTED ext_t",
                "DESCRIBE FORMATTED required",
                "DESCRIBE FORMATTED own",
                "DESCRIBE FORMATTED v",
                "DESCRIBE acid PARTITION (dt = '2024-05-20', hr = 10)",
                "DESCRIBE FORMATTED acid PARTITION (hr = 9, dt = 'a:b')",
                "DESCRIBE DATABASE $db",
                "DESCRIBE SCHEMA EXTENDED $db",
                "DESCRIBE DATABASE EXTENDED default"
            })
    void theColumnsAndRowsAreHives(String statement) {
        String sql = statement.replace("$db", database);

        assertThat(run(skep, sql)).containsExactlyElementsOf(inHive(sql));
    }

    /** The record's maps have no order, and its last fields tell of the client that has asked. */
    @ParameterizedTest
    @ValueSource(strings = {"plain", "acid", "required", "v", "acid PARTITION (dt = 'a:b', hr = 9)"})
    void anExtendedDescriptionIsHivesUpToTheRecordsMaps(String table) {
        String sql = "DESCRIBE EXTENDED " + table;
        String unordered = "parameters:\\{.*";

        assertThat(run(skep, sql).stream().map(row -> row.replaceFirst(unordered, "")))
                .containsExactlyElementsOf(inHive(sql).stream()
                        .map(row -> row.replaceFirst(unordered, ""))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DESCRIBE $db.Missing | SemanticException [Error 10001]: Table not found $db.Missing",
                "SHOW PARTITIONS missing | SemanticException [Error 10001]: Table not found missing",
                "SHOW CREATE TABLE missing | SemanticException [Error 10001]: Table not found missing",
                "DESCRIBE nowhere.t | SemanticException [Error 10072]: Database does not exist: nowhere",
                "SHOW TABLES IN nowhere | SemanticException [Error 10072]: Database does not exist: nowhere",
                "DESCRIBE acid PARTITION (dt = 'x', hr = 1) | SemanticException [Error 10006]: Partition not found {dt=x, hr=1}"
            })
    void whatIsMissingIsReportedInHivesWords(String statement, String words) {
        String sql = statement.replace("$db", database);

        assertThat(catchRuntimeException(() -> inHive(sql))).hasMessageContaining(words.replace("$db", database));
        assertThat(failure(sql).code()).isEqualTo(ErrorCode.TABLE_NOT_FOUND);
        assertThat(failure(sql).summary()).isEqualTo(words.replace("$db", database));
    }

    @Test
    void aMissingTableKeepsItsBareNameForPyHive() {
        assertThat(failure("DESCRIBE missing").summary()).matches("SemanticException.*Table not found missing");
    }

    @Test
    void aWrongPartitionClauseIsRefused() {
        assertThat(failure("SHOW PARTITIONS plain").summary()).contains("plain is not a partitioned table");
        assertThat(failure("SHOW PARTITIONS acid PARTITION (day = 1)").summary())
                .contains("day is not a partition key");
        assertThat(failure("DESCRIBE acid PARTITION (hr = 9)").summary()).contains("a value for each partition key");
    }

    @Test
    void hive3sPatternsAreTakenToo() {
        assertThat(run(skep, "SHOW TABLES LIKE 'a*|*_t'")).containsExactly("tab_name", "acid", "ext_t");
    }

    @Test
    void anOverlongPatternIsRefused() {
        assertThat(failure("SHOW TABLES LIKE '" + "%a".repeat(501) + "'").code())
                .isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }

    @Test
    void flinksTablesHaveTheColumnsThatAQuerySees() {
        try (SqlSession session = open(config().withHiveClient(true), hive.newDatabase())) {
            run(session, """
                    CREATE TABLE stored (id BIGINT COMMENT 'key', tags ARRAY<STRING>, twice AS id * 2) WITH ('connector' = 'datagen');
                    CREATE TEMPORARY TABLE Passing (seen TIMESTAMP(3), clock TIME) WITH ('connector' = 'datagen')""");

            assertThat(run(session, "SHOW TABLES")).containsExactly("tab_name", "Passing", "stored");
            assertThat(run(session, "DESCRIBE stored"))
                    .containsExactly(
                            "col_name|data_type|comment", "id|bigint|key", "tags|array<string>|", "twice|bigint|");
            assertThat(run(session, "DESCRIBE passing"))
                    .containsExactly("col_name|data_type|comment", "seen|timestamp|", "clock|time(0)|");

            List<String> ddl = run(session, "SHOW CREATE TABLE stored");
            run(session, "DROP TABLE stored;\n" + String.join("\n", ddl.subList(1, ddl.size())));
            assertThat(run(session, "SHOW CREATE TABLE stored")).isEqualTo(ddl);
        }
    }

    @Test
    void noPasswordOrSecretIsShown() {
        String own = hive.newDatabase();
        Secrets.remember("sésame\"4711");
        hive.execute("ALTER DATABASE " + own + " SET DBPROPERTIES ('api.token' = '4711')", """
                CREATE EXTERNAL TABLE %s.of_hive (n INT) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
                WITH SERDEPROPERTIES ('word' = 'sésame"4711') TBLPROPERTIES ('dbcp.password' = '4711', 'word' = 'sésame"4711')""".formatted(own));
        try (SqlSession session = open(config().withHiveClient(true), own)) {
            String definition =
                    " (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:x://u:4711@h/d', 'password' = '4711')";
            run(session, "CREATE TABLE stored" + definition + "; CREATE TEMPORARY TABLE passing" + definition);

            for (String table : List.of("of_hive", "stored", "passing")) {
                for (String verb :
                        List.of("SHOW CREATE TABLE", "SHOW TBLPROPERTIES", "DESCRIBE FORMATTED", "DESCRIBE EXTENDED")) {
                    // Times, ids and paths may hold the digits by chance, but not as a word.
                    assertThat(String.join("\n", run(session, verb + " " + table)))
                            .as("%s %s", verb, table)
                            .contains("password")
                            .doesNotContainPattern("(?<![-\\w])4711(?![-\\w])");
                }
            }
            assertThat(run(session, "DESCRIBE DATABASE EXTENDED " + own).get(1)).endsWith("{api.token=******}");
        }
    }

    @Test
    void flinksLayoutShowsNoStoredPasswordToAClientOrAReader() {
        String own = hive.newDatabase();
        String show = "SET table.sql-dialect = default; SHOW CREATE TABLE stored";
        try (SqlSession command = open(config(), own);
                SqlSession client = open(config().withHiveClient(true), own);
                SqlSession reader = open(config().withReadOnly(true), own)) {
            run(command, "CREATE TABLE stored (n INT) WITH ('connector' = 'jdbc', 'password' = 'bee')");
            List<String> masked = run(command, show).stream()
                    .map(row -> row.replace("'bee'", "'******'"))
                    .toList();

            assertThat(masked.get(1)).contains("'password' = '******'");
            assertThat(run(client, show)).isEqualTo(masked);
            assertThat(run(reader, "SHOW CREATE TABLE stored")).isEqualTo(masked);
            assertThat(run(reader, show)).isEqualTo(masked);
        }
    }

    @Test
    void flinksDialectAndOtherSessionsKeepFlinksLayout() {
        try (SqlSession asked = open(config().withHiveClient(true), database);
                SqlSession other = open(config(), database)) {
            assertThat(run(other, "SHOW VIEWS")).containsExactly("view name", "v");
            assertThat(run(asked, "SET table.sql-dialect = default; SHOW VIEWS"))
                    .containsExactly("view name", "v");
            assertThat(run(asked, "SET table.sql-dialect = hive; SHOW VIEWS")).containsExactly("tab_name", "v");
            assertThat(run(asked, "SHOW CATALOGS")).contains("catalog name", "hive");
        }
    }

    private static SessionConfig config() {
        return SessionConfig.of(SessionConfig.Mode.BATCH)
                .withHive(new SessionConfig.HiveLocation(
                        Optional.of(hive.confDir().toString()), Optional.empty(), true))
                .withDialect(Dialect.HIVE)
                .withSettings(Map.of("table.local-time-zone", TestHive.ZONE));
    }

    private static SqlSession open(SessionConfig config, String current) {
        Workspace workspace = new Workspace(
                RunStore.inHome(directory.resolve("runs")), Environment.NONE, directory, Map.of(), services, () -> {});
        SqlSession session = new SqlSession(workspace, config, new Silent(new Interruption()));
        run(session, "USE " + current);
        return session;
    }

    private static List<String> run(SqlSession session, String sql) {
        List<String> lines = new ArrayList<>();
        for (Operation.Result result :
                session.execute(new SourceText("typed", sql)).await().results()) {
            lines.add(line(result.columns()));
            result.rows().forEach(row -> lines.add(line(row)));
        }
        return lines;
    }

    private static List<String> inHive(String sql) {
        return hive.headerAndRows("USE " + database, sql).stream()
                .map(HiveLayoutIT::line)
                .toList();
    }

    private static String line(List<?> cells) {
        return String.join(
                "|",
                cells.stream().map(cell -> Objects.toString(cell, "<null>")).toList());
    }

    private static Diagnosis failure(String sql) {
        return Diagnosis.of(catchRuntimeException(() -> run(skep, sql)));
    }
}
