package dev.skep.cli;

import static dev.skep.cli.SqlEndpoint.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.skep.testing.Answer;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Statements through the endpoint for Hive's clients, with Hive's own drivers. */
class HiveStatementsIT {
    private static final TestHive HIVE = TestHive.of(HiveRelease.HIVE_4_0);
    private static final String DATABASE = HIVE.newDatabase();

    @AutoClose
    private static final SqlEndpoint SERVER = SqlEndpoint.start(HIVE, Map.of());

    private static final int CLIENTS = 20;

    private static String numbers(int count, int perSecond) {
        return """
                CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '%d',
                  'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d', 'rows-per-second' = '%d')
                """.formatted(count, count, perSecond);
    }

    /** Through the driver's own class, which this class loader does not have. */
    private static List<String> logOf(Statement statement) throws ReflectiveOperationException {
        Object lines = statement
                .getClass()
                .getMethod("getQueryLog", boolean.class, int.class)
                .invoke(statement, false, 1000);
        return ((List<?>) lines).stream().map(String::valueOf).toList();
    }

    @ParameterizedTest
    @EnumSource
    void writesHaveNoResultButALogAndHiveReadsThem(HiveRelease driver) throws Exception {
        String table = "written_" + driver;
        try (Connection connection = SERVER.connect(driver, DATABASE, SqlEndpoint.TOKEN);
                Statement statement = connection.createStatement()) {
            assertThat(statement.execute(
                            "CREATE TABLE " + table + " (n INT) STORED AS ORC TBLPROPERTIES ('transactional'='true')"))
                    .isFalse();
            assertThat(statement.execute("WITH one AS (SELECT 7 AS n) INSERT INTO " + table + " SELECT n FROM one"))
                    .isFalse();

            assertThat(logOf(statement)).anyMatch(line -> line.contains("started as job"));
        }
        assertThat(HIVE.query("SELECT n FROM " + DATABASE + "." + table)).containsExactly("7");
    }

    @ParameterizedTest
    @EnumSource
    void theAddressGivesTheDatabaseSettingsAndVariables(HiveRelease driver) throws SQLException {
        String path = DATABASE + "?mapred.job.name=nightly;airflow.ctx.dag_id=shop;day=20#who=ada";
        try (Connection connection = SERVER.connect(driver, path, SqlEndpoint.READ_TOKEN)) {
            assertThat(rows(connection, "SELECT current_database(), ${hiveconf:day}, '${who}', '${hivevar:who}', 7/2"))
                    .containsExactly(DATABASE + "\t20\tada\tada\t3.5");
            assertThat(rows(connection, "SET mapred.job.name")).containsExactly("mapred.job.name=nightly");
            assertThat(rows(connection, "SET table.sql-dialect=default", "SELECT 7/2"))
                    .containsExactly("3");
        }
        assertThatThrownBy(() -> SERVER.connect(driver, "no_such_database", SqlEndpoint.TOKEN))
                .hasStackTraceContaining("no_such_database")
                .hasStackTraceContaining("error[");
    }

    private static String echo(Connection connection, String value) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT ?")) {
            statement.setString(1, value);
            try (ResultSet rows = statement.executeQuery()) {
                assertThat(rows.next()).isTrue();
                return rows.getString(1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBoundValueComesBackAsItIsOrIsRefused(HiveRelease driver) throws SQLException {
        String value = "it's $${amount} of ${HOME}";
        assertThat(HIVE.query("SELECT 'it\\'s $${amount} of ${HOME}'")).containsExactly(value);
        try (Connection connection = SERVER.connect(driver, DATABASE, SqlEndpoint.READ_TOKEN)) {
            assertThat(echo(connection, value)).isEqualTo(value);
            assertThatThrownBy(() -> echo(connection, "${run_id}")).hasMessageContaining("may be text");
            assertThat(rows(connection, "SELECT concat('$', '{run_id}')")).containsExactly("${run_id}");

            rows(connection, "SET table.sql-dialect=default");
            assertThat(echo(connection, "$${amount} \\d")).isEqualTo("$${amount} \\d");
            assertThatThrownBy(() -> echo(connection, "x' || 1 --")).hasMessageContaining("one of Hive's escapes");
            assertThat(rows(connection, "SELECT U&'C:\\005Ctmp'")).containsExactly("C:\\tmp");
        }
    }

    @Test
    void settingsThatClientsSendUnaskedAreTaken() throws SQLException {
        try (Connection connection = SERVER.connect(DATABASE)) {
            rows(
                    connection,
                    "set airflow.ctx.dag_email=",
                    "set airflow.ctx.dag_owner=O'Brien; \\ -- ${x}",
                    "SET hivevar:suffix=old",
                    "SET hivevar:suffix=",
                    "SET fs.s3a.secret.key=hunter2");

            assertThat(rows(connection, "set -v"))
                    .contains(
                            "airflow.ctx.dag_email=",
                            "airflow.ctx.dag_owner=O'Brien; \\ -- ${x}",
                            "table.sql-dialect=hive",
                            "fs.s3a.secret.key=******");
            assertThat(rows(connection, "set hive.execution.engine"))
                    .containsExactly("hive.execution.engine is undefined");
            assertThat(rows(connection, "SELECT 'a${suffix}'")).containsExactly("a");
        }
    }

    @Test
    void anOverlayHoldsForItsStatementAlone() throws Exception {
        String sql = "SELECT s FROM (SELECT 'a' AS s UNION ALL SELECT NULL) t ORDER BY s";
        try (ThriftClient client = ThriftClient.login(SERVER.port(), SqlEndpoint.READ_TOKEN)) {
            TSessionHandle session = client.open();
            TExecuteStatementReq request = new TExecuteStatementReq(session, sql);
            request.setConfOverlay(Map.of("hive.default.nulls.last", "false"));
            request.setRunAsync(true);

            TOperationHandle overlaid = client.calls().ExecuteStatement(request).getOperationHandle();
            TOperationHandle plain = client.execute(session, sql).getOperationHandle();

            assertThat(overlaid.isHasResultSet()).isTrue();
            assertThat(firstColumn(client.fetch(overlaid, 10))).containsExactly("", "a");
            assertThat(firstColumn(client.fetch(plain, 10))).containsExactly("a", "");
            assertThat(firstColumn(client.fetch(plain, 10))).isEmpty();
        }
    }

    private static List<String> firstColumn(TFetchResultsResp page) {
        return page.getResults().getColumns().get(0).getStringVal().getValues();
    }

    @ParameterizedTest
    @EnumSource
    void pagesHoldEachRowOnce(HiveRelease driver) throws SQLException {
        try (Connection connection = SERVER.connect(driver, DATABASE, SqlEndpoint.TOKEN);
                Statement statement = connection.createStatement()) {
            statement.execute(numbers(30_000, 1_000_000));
            statement.setFetchSize(777);

            assertThat(Answer.of(statement.executeQuery("SELECT n, if(n % 9 = 0, NULL, n) FROM numbers ORDER BY n"))
                            .lines())
                    .isEqualTo(IntStream.rangeClosed(1, 30_000)
                            .mapToObj(n -> n + "\t" + (n % 9 == 0 ? "NULL" : n))
                            .toList());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMistakeHasItsPlaceAndStateAndTheSessionGoesOn(HiveRelease driver) throws SQLException {
        try (Connection connection = SERVER.connect(driver, DATABASE, SqlEndpoint.TOKEN)) {
            SQLException syntax = catchThrowableOfType(SQLException.class, () -> rows(connection, "SELECT 1 +"));
            SQLException missing =
                    catchThrowableOfType(SQLException.class, () -> rows(connection, "SELECT * FROM nowhere"));

            assertThat(syntax.getMessage()).contains("error[INVALID_SQL]", "line 1 | SELECT 1 +");
            assertThat(syntax.getSQLState()).isEqualTo("42000");
            assertThat(missing.getMessage()).contains("nowhere");
            assertThat(missing.getSQLState()).startsWith("42");
            assertThat(connection.isValid(0)).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTimeoutAndACancelStopTheStatementAndFreeTheSession(HiveRelease driver) throws Exception {
        try (Connection connection = SERVER.connect(driver, DATABASE, SqlEndpoint.TOKEN);
                Statement statement = connection.createStatement()) {
            statement.execute(numbers(100_000, 1));
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute("SELECT count(*) FROM numbers"))
                    .isInstanceOf(SQLTimeoutException.class);

            try (Statement cancelled = connection.createStatement()) {
                FutureTask<Boolean> running = new FutureTask<>(() -> cancelled.execute("SELECT sum(n) FROM numbers"));
                new Thread(running).start();
                await().atMost(Invocation.PATIENCE)
                        .until(() -> !logOf(cancelled).isEmpty());
                // This one waits behind the other, and its time runs even so.
                assertThatThrownBy(() -> statement.execute("SET table.sql-dialect=default"))
                        .isInstanceOf(SQLTimeoutException.class);
                cancelled.cancel();

                assertThatThrownBy(running::get).hasMessageContaining("cancelled");
            }
            assertThat(rows(connection, "SELECT 7/2")).containsExactly("3.5");
        }
    }

    @Test
    void aTableOfAnotherConnectorHasItsColumnsListed() throws SQLException {
        try (Connection connection = SERVER.connect(DATABASE)) {
            rows(connection, """
                    CREATE TABLE events (id BIGINT NOT NULL COMMENT 'the key', tags ARRAY<STRING>, clock TIME,
                      twice AS id * 2) WITH ('connector' = 'datagen')""");

            assertThat(Answer.of(connection.getMetaData().getColumns(null, DATABASE, "events", null))
                            .rows())
                    .map(row -> row.get(3) + " " + row.get(5) + " " + row.get(11))
                    .containsExactly(
                            "id BIGINT the key", "tags array<string> null", "clock STRING null", "twice BIGINT null");
        }
    }

    @Test
    void flinksOwnTypesArriveAsTheNearestOfHives() throws SQLException {
        try (Connection connection = SERVER.connect(DATABASE + "?table.local-time-zone=Asia/Shanghai");
                Statement statement = connection.createStatement()) {
            statement.execute("SET table.sql-dialect=default");

            assertThat(
                            Answer.of(
                                    statement.executeQuery(
                                            "SELECT TO_TIMESTAMP_LTZ(1500, 3), TIME '01:02:00', COLLECT(s) FROM (VALUES 'a', 'a') t (s)")))
                    .isEqualTo(new Answer(
                            List.of("timestamp", "string", "map"),
                            List.of(List.of("1970-01-01 08:00:01.5", "01:02:00", "{\"a\":2}"))));
        }
    }

    @Test
    void aClientThatGoesWhileItWaitsLeavesNoJob() throws Exception {
        try (Connection watcher = SERVER.connect(DATABASE + "?table.sql-dialect=default")) {
            Callable<Boolean> running =
                    () -> rows(watcher, "SHOW JOBS").stream().anyMatch(job -> job.contains("\tforsaken\tRUNNING"));
            try (ThriftClient client = ThriftClient.login(SERVER.port(), SqlEndpoint.TOKEN)) {
                client.calls()
                        .send_ExecuteStatement(new TExecuteStatementReq(
                                client.open(),
                                numbers(100_000, 1) + "; SET pipeline.name=forsaken; SELECT count(*) FROM numbers"));
                await().atMost(Invocation.PATIENCE).until(running);
            }

            await().atMost(Invocation.PATIENCE).until(() -> !running.call());
        }
    }

    @Test
    void anUpdatingStreamSaysWhatEachRowDoes() throws SQLException {
        try (Connection connection =
                        SERVER.connect(DATABASE + "?execution.runtime-mode=streaming;parallelism.default=1");
                Statement statement = connection.createStatement()) {
            statement.execute(numbers(2, 1000));
            ResultSet result = statement.executeQuery("SELECT count(*) AS op FROM numbers");

            assertThat(result.getMetaData().getColumnName(1)).isEqualTo("_op");
            assertThat(Answer.of(result).lines()).containsExactly("+I\t1", "-U\t1", "+U\t2");
        }
    }

    /** The stream pauses between its rows, and a client takes an empty page for the end. */
    @Test
    void aResultThatFailsMidwayIsAnErrorAndNotAShortResult() throws SQLException {
        try (Connection connection =
                        SERVER.connect(DATABASE + "?execution.runtime-mode=streaming;parallelism.default=1");
                Statement statement = connection.createStatement()) {
            rows(connection, numbers(10, 1), "SET table.sql-dialect=default");
            ResultSet result = statement.executeQuery("SELECT 10 / (3 - n) FROM numbers");

            assertThatThrownBy(() -> Answer.of(result))
                    .isInstanceOf(SQLException.class)
                    .hasMessageContaining("by zero");
            assertThatThrownBy(result::next).hasMessageContaining("by zero");
        }
    }

    @Test
    void twentyClientsAtOnceGetTheirOwnAnswers() throws Exception {
        CyclicBarrier together = new CyclicBarrier(CLIENTS);
        List<Callable<List<String>>> clients = IntStream.range(0, CLIENTS)
                .<Callable<List<String>>>mapToObj(client -> () -> {
                    HiveRelease driver = client % 2 == 0 ? HiveRelease.HIVE_3_1 : HiveRelease.HIVE_4_0;
                    try (Connection connection =
                            SERVER.connect(driver, DATABASE + "#me=" + client, SqlEndpoint.TOKEN)) {
                        rows(connection, numbers(client + 1, 1000));
                        together.await(Invocation.PATIENCE.toSeconds(), TimeUnit.SECONDS);
                        return rows(connection, "SELECT ${me}, count(*) FROM numbers");
                    }
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
        try {
            List<Future<List<String>>> answers = threads.invokeAll(clients);
            for (int client = 0; client < CLIENTS; client++) {
                assertThat(answers.get(client).get()).containsExactly(client + "\t" + (client + 1));
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
