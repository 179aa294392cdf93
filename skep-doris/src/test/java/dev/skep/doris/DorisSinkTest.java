package dev.skep.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.doris.StandInDoris.Mishap;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DorisSinkTest {
    private static final String TWO_ROWS = "INSERT INTO t VALUES (1, U&'a\\0009\"\\000A'), (2, CAST(NULL AS STRING))";

    private final StandInDoris doris = new StandInDoris();
    private final Configuration job = Configuration.fromMap(Map.of(
            "parallelism.default", "1",
            "rest.bind-address", "127.0.0.1",
            "rest.address", "127.0.0.1",
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1",
            "execution.checkpointing.interval", "50ms",
            "restart-strategy.type", "none"));
    private String columns = "id INT, `名` STRING";
    private String selected = "*";

    DorisSinkTest() throws IOException {}

    @AfterEach
    void stop() {
        doris.close();
    }

    private void run(String insert, String... options) throws Exception {
        session(options).executeSql(insert).await();
    }

    private TableEnvironment session(String... options) {
        Map<String, String> all = new HashMap<>(Map.of(
                "connector",
                "doris",
                "fenodes",
                doris.address(),
                "table.identifier",
                "shop.t",
                "username",
                "root",
                "password",
                "p@ß"));
        Stream.of(options).map(option -> option.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
        TableEnvironment flink = TableEnvironment.create(job);
        flink.executeSql("CREATE TABLE t (" + columns + ") WITH "
                + all.entrySet().stream()
                        .map(option -> "'%s' = '%s'"
                                .formatted(option.getKey(), option.getValue().replace("'", "''")))
                        .collect(Collectors.joining(", ", "(", ")")));
        flink.executeSql("""
                CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '200',
                  'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '300')""");
        return flink;
    }

    /** As upsert-kafka does, the source gives a delete as its key, and says that it is whole. */
    private void runChanges(String changes, String... options) throws Exception {
        doris.uniqueKey = true;
        columns += ", PRIMARY KEY (id) NOT ENFORCED";
        TableEnvironment flink = session(options);
        flink.executeSql("CREATE TABLE changes (id INT, s STRING, PRIMARY KEY (id) NOT ENFORCED)"
                + " WITH ('connector' = 'listed-changes', 'changes' = '" + changes + "')");
        flink.executeSql("INSERT INTO t SELECT " + selected + " FROM changes").await();
    }

    @ParameterizedTest
    @CsvSource({"true, true, false", "true, true, true", "false, false, false"})
    void aTombstoneDeletesItsRow(boolean mergesOnWrite, boolean sequenced, boolean decoupled) throws Exception {
        doris.mergesOnWrite = mergesOnWrite;
        doris.sequenced = sequenced;
        doris.decoupled = decoupled;

        runChanges("1=a 2=a 3=a 1 2 2=b 4");

        assertThat(doris.rows()).containsExactlyInAnyOrder("2 b", "3 a");
        assertThat(doris.lastHeader("columns")).isEqualTo("`id`,__DORIS_DELETE_SIGN__");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            id, s                | false | specify the sequence column
            id, COALESCE(s, '0') | false | specify the sequence column
            id, s                | true  | finds a row by 名 too
            id, COALESCE(s, '0') | true  | finds a row by 名 too
            """)
    void aTombstoneThatDorisCannotApplyStopsTheJob(String items, boolean widerKey, String cause) {
        doris.mergesOnWrite = false;
        doris.sequenced = !widerKey;
        doris.keyHasBothColumns = widerKey;
        selected = items;

        assertThatThrownBy(() -> runChanges("1=a 1"))
                .extracting(ExceptionUtils::getRootCause)
                .asString()
                .contains(cause, "sink.ignore.update-before");
    }

    @Test
    void aDeleteTakesAnyValueForANotNullColumn() throws Exception {
        doris.mergesOnWrite = false;
        doris.nameIsRequired = true;
        selected = "id, COALESCE(s, '0')";

        runChanges("1=a 2=a 1", "sink.properties.where=id > 0", "sink.properties.max_filter_ratio=1");

        assertThat(doris.rows()).containsExactly("2 a");
        assertThat(doris.loads.get(doris.loads.size() - 1)).doesNotContainKeys("Where", "Max_filter_ratio");
        assertThat(doris.loads.get(0)).containsKeys("Where", "Max_filter_ratio");
    }

    @Test
    void aDeleteWithoutSuchAValueStopsTheJob() {
        doris.mergesOnWrite = false;
        doris.nameIsRequired = true;

        assertThatThrownBy(() -> runChanges("1=a 1")).rootCause().hasMessageContaining("sink.ignore.update-before");
    }

    @Test
    void aTombstoneDeletesItsRowThoughTheQueryInventsItsSequence() throws Exception {
        doris.sequenced = true;
        selected = "id, COALESCE(s, '0')";

        runChanges("1=a 2=a 1");

        assertThat(doris.rows()).containsExactly("2 a");
    }

    @Test
    void theWayOnSendsWholeDeletes() throws Exception {
        doris.mergesOnWrite = false;
        doris.sequenced = true;

        runChanges("1=a 2=a 1", "sink.ignore.update-before=false");

        assertThat(doris.rows()).containsExactly("2 a");
    }

    @Test
    void twoPhasesThatWereAskedForByNameAreNotGivenUp() {
        doris.decoupled = true;

        assertThatThrownBy(() -> runChanges("1=a", "sink.enable-2pc=true"))
                .rootCause()
                .hasMessageContainingAll("2pc is unsupported", "Remove sink.enable-2pc");
    }

    @Test
    void aCleanStopResumesAfterDorisHasForgottenItsTransactions(@TempDir Path state) throws Exception {
        job.setString("execution.checkpointing.dir", state.toUri().toString());
        job.setString("execution.checkpointing.interval", "1h");
        String insert =
                "INSERT INTO t SELECT n, 'x' FROM numbers /*+ OPTIONS('rows-per-second' = '50', 'fields.n.end' = '100000') */";
        JobClient first = session().executeSql(insert).getJobClient().orElseThrow();
        // A savepoint is refused until every task runs, and holds a transaction only once a row has come.
        String savepoint = stopAfterARow(first, state);
        int rows = doris.rows().size();
        doris.forgetTransactions();

        job.setString("execution.state-recovery.path", savepoint);
        stopAfterARow(session().executeSql(insert).getJobClient().orElseThrow(), state);

        assertThat(rows).isPositive();
        assertThat(doris.rows()).hasSizeGreaterThan(rows).doesNotHaveDuplicates();
    }

    private String stopAfterARow(JobClient running, Path state) throws Exception {
        String directory = state.toUri().toString();
        int before = doris.loads.size();
        await().ignoreExceptions().atMost(Duration.ofMinutes(1)).until(() -> {
            running.triggerSavepoint(directory, SavepointFormatType.CANONICAL).get();
            return doris.loads.size() > before;
        });
        return running.stopWithSavepoint(false, directory, SavepointFormatType.CANONICAL)
                .get();
    }

    @Test
    void aTransactionThatDorisDroppedIsLoadedAgainFromItsCopy(@TempDir Path state) throws Exception {
        job.setString("execution.checkpointing.dir", state.toUri().toString());
        job.setString("execution.checkpointing.interval", "1h");
        doris.mishaps.addAll(List.of(Mishap.NONE, Mishap.EXPIRE, Mishap.LOSE_REPLY));

        run("INSERT INTO t VALUES (1, 'x'), (2, 'y')");

        assertThat(doris.rows()).containsExactly("1 x", "2 y");
        assertThat(doris.mishaps).isEmpty();
        try (Stream<Path> files = Files.walk(state)) {
            assertThat(files).noneMatch(file -> file.toString().endsWith(".json"));
        }
    }

    @Test
    void bothStoredFormsOfTheTransactionsAreRead() throws IOException {
        Transactions.Serializer form = new Transactions.Serializer();
        String second = """
                {"waiting":[{"id":7,"copy":"file:/a.json","headers":{"format":"json"}}]}""";

        assertThat(form.deserialize(1, HexFormat.of().parseHex("00000000000001020000000000000003"))
                        .waiting())
                .containsExactly(
                        new Transactions.Waiting(258, null, Map.of()), new Transactions.Waiting(3, null, Map.of()));
        assertThat(form.deserialize(2, second.getBytes(StandardCharsets.UTF_8)).waiting())
                .containsExactly(new Transactions.Waiting(7, "file:/a.json", Map.of("format", "json")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | LOSE_REPLY STILL_RUNNING NONE LOSE_REPLY
            true  | UNAVAILABLE TOO_MANY_TRANSACTIONS NONE UNAVAILABLE
            false | LOSE_REPLY
            false | PUBLISH_TIMEOUT
            """)
    void retriesLoadEachRowOnce(boolean twoPhases, String mishaps) throws Exception {
        job.setString("execution.runtime-mode", "batch");
        Stream.of(mishaps.split(" ", -1)).map(Mishap::valueOf).forEach(doris.mishaps::add);

        run(TWO_ROWS, "sink.enable-2pc=" + twoPhases, "sink.label-prefix=orders");

        assertThat(doris.rows()).containsExactly("1 a\t\"\n", "2 null");
        assertThat(doris.mishaps).isEmpty();
        assertThat(doris.lastHeader("label")).startsWith("orders_");
        assertThat(doris.lastHeader("strict_mode")).isEqualTo("true");
    }

    @Test
    void restartsLoseAndDoubleNothing() throws Exception {
        job.setString("restart-strategy.type", "fixed-delay");
        job.setString("restart-strategy.fixed-delay.attempts", "9");
        job.setString("restart-strategy.fixed-delay.delay", "1ms");
        doris.mishaps.addAll(List.of(
                Mishap.LOSE_REPLY, Mishap.NONE, Mishap.LOSE_REPLY, Mishap.NONE, Mishap.NONE, Mishap.UNAVAILABLE));

        run("INSERT INTO t SELECT n, 'x' FROM numbers", "sink.max-retries=0");

        assertThat(doris.mishaps).isEmpty();
        assertThat(doris.rows())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 300).mapToObj(n -> n + " x").toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void updatesAndDeletesReachATableWithAUniqueKey(boolean ignoreBefore) throws Exception {
        doris.uniqueKey = true;
        columns += ", PRIMARY KEY (id) NOT ENFORCED";

        run(
                "INSERT INTO t SELECT n % 7, CAST(COUNT(*) AS STRING) FROM numbers GROUP BY n % 7 HAVING COUNT(*) < 43",
                "sink.ignore.update-before=" + ignoreBefore);

        assertThat(doris.rows()).containsExactly("0 42");
    }

    @Test
    void batchesAreCutAtTheirSize() throws Exception {
        job.setString("execution.runtime-mode", "batch");

        run(TWO_ROWS, "sink.enable.batch-mode=true", "sink.buffer-flush.max-rows=1");

        assertThat(doris.loads).hasSize(2);
    }

    @Test
    void aMappingNamesTheFieldsByPosition() throws Exception {
        doris.uniqueKey = true;
        columns = "a INT, b STRING";

        run(
                "INSERT INTO t VALUES (1, 'x')",
                "sink.properties.columns=id, `名`,\n c = concat(id, ',)')",
                "sink.properties.column_separator=,");

        assertThat(doris.rows()).containsExactly("1 x");
        assertThat(doris.lastHeader("columns")).isEqualTo("id,`名`,c = concat(id, ',)'),__DORIS_DELETE_SIGN__");
    }

    @Test
    void aTransactionThatDorisDroppedStopsTheJob() {
        job.setString("execution.runtime-mode", "batch");
        doris.mishaps.addAll(List.of(Mishap.NONE, Mishap.EXPIRE));

        assertThatThrownBy(() -> run(TWO_ROWS)).rootCause().hasMessageContaining("its rows may be missing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            VALUES (1, 'far too long a name')            | username=root               | _load_error_log
            SELECT MAX(n), 'x' FROM numbers              | username=root               | needs a UNIQUE KEY
            VALUES (1, 'x')                              | password=wrong              | Access denied
            VALUES (1, 'x')                              | table.identifier=shop.other | unknown table
            VALUES (1, 'x')                              | table.identifier=t          | Give DATABASE.TABLE
            VALUES (1, 'x')                              | sink.batch.size=10          | sink.buffer-flush.max-rows
            VALUES (1, 'x')                              | sink.batch.enable=true      | sink.enable.batch-mode
            VALUES (1, 'x')                              | sink.properties.label=mine  | not supported
            VALUES (1, 'x')                              | sink.properties.partial_columns=true | needs sink.properties.strict_mode
            VALUES (1, 'x')                              | sink.properties.columns=id  | takes the fields [id]
            """)
    void aRefusalNamesItsCause(String query, String option, String cause) {
        assertThatThrownBy(() -> run("INSERT INTO t " + query, option))
                .extracting(ExceptionUtils::getRootCause)
                .asString()
                .contains(cause);
        assertThat(doris.rows()).isEmpty();
    }

    @Test
    void aColumnThatDorisWouldDropIsRefused() {
        columns = "id INT, nmae STRING";

        assertThatThrownBy(() -> run(TWO_ROWS)).hasMessageContaining("no column nmae");
    }
}
