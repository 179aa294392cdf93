package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.ops.doctor.MetastoreProbes;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.Ports;
import dev.skep.testing.TestDatabase;
import dev.skep.testing.TestHive;
import dev.skep.testing.TestHive2;
import dev.skep.testing.TestMysql;
import dev.skep.testing.TestPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Kerberos, TLS, HDFS and a real Flink's jars are among the tests of deployments. */
@Tag("long")
class DoctorIT extends WithHome {
    private final TestHive hive = TestHive.of(HiveRelease.HIVE_4_0);

    private static List<String> findings(Invocation doctor) {
        int status = doctor.status();
        List<String> lines =
                doctor.out().lines().map(line -> line.replace('\t', '|')).toList();
        assertThat(status).as(doctor::err).isEqualTo(lines.stream().anyMatch(line -> line.startsWith("fail")) ? 1 : 0);
        assertThat(lines).as(doctor::err).isNotEmpty().allMatch(line -> line.startsWith("pass") == line.endsWith("|"));
        return lines;
    }

    private List<String> doctor(String... options) {
        return findings(skep(Stream.concat(Stream.of("doctor", "--format=tsv", "--no-header"), Stream.of(options))
                .toArray(String[]::new)));
    }

    /** Each text stands for one warning or failure, with * for anything. */
    private static void assertFaults(List<String> findings, String... expected) {
        List<String> faults =
                findings.stream().filter(line -> !line.startsWith("pass")).toList();
        assertThat(faults).hasSameSizeAs(expected);
        assertThat(expected)
                .allSatisfy(pattern -> assertThat(faults)
                        .as(pattern)
                        .anyMatch(line -> FilenameUtils.wildcardMatch(line, pattern + "*")));
    }

    private String site(String... keysAndValues) throws IOException {
        Path conf = Files.createDirectories(directory.resolve("a conf 配置"));
        Files.writeString(
                conf.resolve("hive-site.xml"),
                IntStream.range(0, keysAndValues.length / 2)
                        .mapToObj(i -> "<property><name>%s</name><value>%s</value></property>"
                                .formatted(keysAndValues[2 * i], keysAndValues[2 * i + 1]))
                        .collect(Collectors.joining("", "<configuration>", "</configuration>")));
        return "--hive-conf-dir=" + conf;
    }

    @Test
    void healthySetupHasNoWarningAndTheSmokeTestLeavesNoTable() {
        String database = hive.newDatabase();

        List<String> findings = doctor(
                "--hive-conf-dir=" + hive.confDir(),
                "--target=" + addressOf("flink"),
                "--database=" + database,
                "--smoke");

        assertFaults(findings);
        assertThat(findings.stream().map(line -> line.split("\\|", -1)[1]))
                .contains(
                        "java",
                        "configuration",
                        "metastore",
                        "transactions",
                        "compactor",
                        "cleaner",
                        "warehouse",
                        "codecs",
                        "partitions",
                        "flink",
                        "jobs",
                        "hadoop",
                        "smoke");
        assertThat(hive.query("SHOW TABLES IN " + database)).isEmpty();
        assertThat(hive.query("SHOW TABLES IN skep_sys")).noneMatch(table -> table.contains("smoke"));
        assertFaults(doctor("--database="
                + sql("CREATE DATABASE ${t}; SHOW DATABASES LIKE '${t}'").get(0)));
    }

    @Test
    void withoutAHomeItMakesNone() {
        assertFaults(findings(Invocation.inProcess(directory, Map.of(), "doctor", "--format=tsv", "--no-header")));
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void configurationThatIsMissingUnreadableContradictoryOrInvented() throws IOException {
        assertFaults(doctor("--hive-conf-dir=nowhere"), "fail|configuration|cannot read*hive-site.xml");
        assertFaults(doctor(site("<", "")), "fail|configuration|cannot read*hive-site.xml");
        assertFaults(doctor(site()), "fail|metastore|no metastore is configured");
        assertFaults(
                doctor(
                        "--database=" + hive.newDatabase(),
                        site(
                                "hive.metastore.uris",
                                hive.metastoreUri(),
                                "metastore.thrift.uris",
                                "thrift://127.0.0.1:1",
                                "hive-execution-mode",
                                "streaming",
                                "hive.exec.orc.compression.strategy",
                                "ZSTD",
                                "hive.txn.manager",
                                "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager")),
                "warn|configuration|hive.metastore.uris and metastore.thrift.uris",
                "warn|configuration|hive-execution-mode*execution.runtime-mode",
                "warn|configuration|*cannot be ZSTD*orc.compress",
                "fail|transactions|*without hive.support.concurrency");

        Path conf = Files.createDirectories(directory.resolve("flink/conf"));
        Files.createDirectory(conf.resolveSibling("lib"));
        Files.writeString(conf.resolve("sql-client-defaults.yaml"), "catalogs: []");
        Files.writeString(conf.resolve("config.yaml"), "state.backend: filesystem");
        Files.writeString(directory.resolve("skep.yaml"), "environments: {a: {checkpoints: skep.yaml/state}}");
        assertFaults(
                doctor(
                        "--flink-home=flink",
                        "--database=" + hive.newDatabase(),
                        site(
                                "hive.metastore.uris",
                                hive.metastoreUri(),
                                "hive.txn.manager",
                                "org.apache.hadoop.hive.ql.lockmgr.DummyTxnManager"),
                        script(
                                "SET 'hive-execution-mode' = 'batch'; CREATE TEMPORARY TABLE a (n INT) WITH ('sink.compression' = 'zstd', 'json.ignore-parse-errors' = 'true')")),
                "warn|transactions|*cannot read transactional tables",
                "fail|checkpoints|*skep.yaml is a file",
                "fail|jars|*lacks Skep's connector",
                "warn|configuration|Flink 2 does not read*sql-client-defaults.yaml",
                "warn|configuration|*state backend 'filesystem'",
                "fail|script|*hive-execution-mode",
                "fail|script|*sink.compression*orc.compress",
                "warn|script|*ignore-parse-errors*dead-letter");

        Files.writeString(directory.resolve("skep.yaml"), "environments: {a: {checkpoint: state}}");
        assertFaults(doctor(), "fail|configuration|skep.yaml:1: unknown key checkpoint*Did you mean checkpoints?");
    }

    @Test
    void eachAddressIsJudgedAloneAndWhatHangsIsNamed() throws IOException {
        int[] closed = Ports.free(3);
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                MetastoreProxy slow = new MetastoreProxy(hive)) {
            slow.delayReplies(Duration.ofMillis(1100));
            String mute = "127.0.0.1:" + silent.getLocalPort();
            String kafka =
                    "CREATE TEMPORARY TABLE %s (n INT) WITH ('connector' = 'kafka', 'topic' = 'absent', 'properties.bootstrap.servers' = '%s');";

            List<String> findings = doctor(
                    "--metastore=thrift://%s,thrift://127.0.0.1:%d,thrift://127.0.0.1:%d,%s,%s"
                            .formatted(mute, closed[0], hive.hiveServerPort(), slow.uri(), hive.metastoreUri()),
                    "--database=" + hive.newDatabase(),
                    "--target=127.0.0.1:" + closed[1],
                    "-Dexecution.checkpointing.dir=hdfs://" + mute + "/state",
                    script(kafka.formatted("down", "127.0.0.1:" + closed[2]) + kafka.formatted("up", broker())));

            assertFaults(
                    findings,
                    "fail|metastore|*" + mute + "*said nothing",
                    "fail|metastore|cannot reach*" + closed[0],
                    "fail|metastore|*is HiveServer2",
                    "warn|metastore|" + slow.uri() + " is slow",
                    "fail|checkpoints|no answer",
                    "fail|flink|no answer from Flink",
                    "fail|kafka|cannot use Kafka*down",
                    "warn|kafka|*has no topic 'absent'");
            assertThat(findings).anyMatch(line -> line.startsWith("pass|metastore|" + hive.metastoreUri()));
        }
    }

    @Test
    void hive3WithoutACompactorWithZstdAndWithStrayDirectories() throws IOException {
        try (TestHive old = TestHive.start(
                HiveRelease.HIVE_3_1,
                Map.of("hive.compactor.worker.threads", "0", "hive.compactor.initiator.on", "false"))) {
            old.execute(
                    "CREATE TABLE packed (n INT) STORED AS ORC TBLPROPERTIES ('orc.compress' = 'ZSTD')",
                    "CREATE TABLE days (n INT) PARTITIONED BY (dt STRING)",
                    "ALTER TABLE days ADD PARTITION (dt = '1') PARTITION (dt = '2') PARTITION (dt = 'moved') LOCATION 'elsewhere'");
            Files.delete(old.warehouse().resolve("days/dt=2"));
            Files.writeString(
                    Files.createDirectory(old.warehouse().resolve("days/dt=3")).resolve("rows"), "1\n");

            assertFaults(
                    doctor("--hive-conf-dir=" + old.confDir()),
                    "warn|compactor|*no compaction worker",
                    "warn|compactor|*no cleaner",
                    "fail|codecs|*default.packed with ZSTD",
                    "warn|partitions|default.days has directories without a partition*: dt=3|",
                    "warn|partitions|default.days has partitions without a directory*: dt=2|");
        }
    }

    @Test
    void aHive4WhoseQueriesCanMissRowsBesideItsCleanerFails() throws IOException {
        assertFaults(
                doctor(
                        "--database=" + hive.newDatabase(),
                        site("hive.metastore.uris", hive.metastoreUri(), "hive.fetch.task.conversion", "minimal")),
                "fail|cleaner|*plain SELECT*hive.fetch.task.conversion to none");
    }

    @Test
    void aHive4WithItsOwnDefaultsFailsForBothRaces() {
        try (TestHive asShipped = TestHive.start(
                HiveRelease.HIVE_4_0,
                Map.of("metastore.compactor.clean.aborts.using.cleaner", "", "hive.fetch.task.conversion", "more"))) {
            assertFaults(
                    doctor("--metastore=" + asShipped.metastoreUri()),
                    "fail|cleaner|*aborted writes*clean.aborts.using.cleaner to false",
                    "fail|cleaner|*plain SELECT");
        }
    }

    @Test
    void hive2() throws IOException {
        try (TestHive2 old = new TestHive2(directory)) {
            assertFaults(
                    doctor("--metastore=" + old.metastoreUri()),
                    "warn|metastore|*is Hive 2*Use plain tables",
                    "warn|tables|*were not examined|*Hive 3.1 or later");
        }
    }

    @Test
    void kerberosInHivesSettingsAndSimpleLoginsInHadoops() throws IOException {
        String contradiction = "warn|configuration|the metastore needs Kerberos*authentication is simple*";
        for (boolean sasl : List.of(true, false)) {
            List<String> findings = doctor(
                    "--database=" + hive.newDatabase(),
                    site(
                            "hive.metastore.uris",
                            hive.metastoreUri(),
                            "hive.metastore.sasl.enabled",
                            String.valueOf(sasl),
                            "hadoop.security.authentication",
                            "simple"));
            assertThat(findings)
                    .filteredOn(line -> FilenameUtils.wildcardMatch(line, contradiction))
                    .hasSize(sasl ? 1 : 0);
        }
    }

    /** The transaction and the request are real. Only the clock is put forward. */
    @Test
    void oldTransactionAndStuckCompaction() throws Exception {
        sql("CREATE TABLE ${t} (id INT); INSERT INTO ${t} VALUES (1)");
        TableName table = new TableName("default", name);
        try (MetastoreConnection metastore =
                        new MetastoreConnection(HiveSettings.ofMetastore("thrift://" + addressOf("metastore")));
                HiveTransaction open = HiveTransaction.forWriting(metastore, "a test")) {
            CompactionQueue queue = new CompactionQueue(metastore);
            queue.request(table, "", CompactionKind.MAJOR, null);
            long now = System.currentTimeMillis();
            try {
                assertThat(MetastoreProbes.compactor(List.of(metastore), now + 3 * 60_000)
                                .toString())
                        .contains("WARN", name, "no worker is taking requests");
                assertThat(MetastoreProbes.transactions(metastore, now + 2 * 3_600_000)
                                .toString())
                        .contains("WARN", "ABORT TRANSACTIONS");
            } finally {
                queue.of(table, "").forEach(queue::withdraw);
            }
        }
    }

    @Test
    void jobWithTooManyBucketsAndCheckpointsTooSlowForTheirInterval() throws IOException {
        Invocation run = skep("run", "-Dexecution.checkpointing.interval=10 ms", script("""
                CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '200');
                CREATE TABLE ${t} (n INT) CLUSTERED BY (n) INTO 512 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
                INSERT INTO ${t} SELECT * FROM g"""));
        try {
            awaitCommits(5);
            // Flink keeps an answer about checkpoints for 3 s, and the server may have asked before there were any.
            await().atMost(Invocation.PATIENCE)
                    .untilAsserted(() -> assertThat(doctor("--database=default"))
                            .anyMatch(line -> line.startsWith("warn|jobs|" + name + ": checkpoints take"))
                            .anyMatch(line -> line.startsWith("warn|jobs|default." + name + " has 512 buckets")));
        } finally {
            run.interrupt().succeeds();
        }
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "POSTGRES_HOME", matches = ".+")
    @EnabledIfEnvironmentVariable(named = "MYSQL_HOME", matches = ".+")
    void databasesDriverLoginAndConnectionLimit() throws IOException {
        TestPostgres.get().run("CREATE ROLE " + name + " LOGIN PASSWORD 'p' CONNECTION LIMIT 2");
        TestMysql.get().run("CREATE USER " + name + " IDENTIFIED BY 'p' WITH MAX_USER_CONNECTIONS 2");
        String table =
                "CREATE TABLE %s (n INT) WITH ('connector' = 'jdbc', 'table-name' = 't', 'url' = '%s', 'username' = '%s', 'password' = '%s');";
        String postgres = TestPostgres.get().url("");
        String mysql = TestMysql.get().url("");
        sql("CREATE DATABASE ${t};" + table.formatted("${t}.stored", postgres, TestDatabase.USER, "wrong"));

        List<String> findings = doctor(
                "--database=" + name,
                "-Dparallelism.default=3",
                script(table.formatted("good", postgres, TestDatabase.USER, TestDatabase.PASSWORD)
                        + table.formatted("other", "jdbc:unheard://127.0.0.1/x?password=hidden", "u", "p")
                        + table.formatted("few", postgres, name, "p") + table.formatted("fewer", mysql, name, "p")
                        + table.formatted("denied", mysql, TestDatabase.USER, "wrong")
                        + "INSERT INTO good SELECT * FROM ${t}.stored"));

        assertFaults(
                findings,
                "fail|jdbc|no driver*(other)",
                "warn|jdbc|*(few) has room for 2 connections",
                "warn|jdbc|*(fewer) has room for 2 connections",
                "fail|jdbc|*(denied) refuses the login",
                "fail|jdbc|*.stored) refuses the login");
        assertThat(findings)
                .anyMatch(line -> line.contains("(good) accepts"))
                .noneMatch(line -> line.contains("hidden"));
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "JAVA25_HOME", matches = ".+")
    void javaThatIsTooNewForHadoop() {
        assertThat(findings(Invocation.process(
                        directory,
                        Map.of("JAVA_HOME", System.getenv("JAVA25_HOME")),
                        LAUNCHER,
                        "doctor",
                        "--format=tsv",
                        "--no-header")))
                .anyMatch(line -> line.startsWith("fail|java|"));
    }

    @Test
    void jobWhoseCheckpointsTimeOut() throws IOException {
        Invocation run = skep(
                        "run",
                        "-Dexecution.checkpointing.interval=200 ms",
                        "-Dexecution.checkpointing.timeout=10 ms",
                        "-Dexecution.checkpointing.tolerable-failed-checkpoints=100000",
                        script("""
                CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '2000');
                CREATE TABLE ${t} (n INT) CLUSTERED BY (n) INTO 512 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
                INSERT INTO ${t} SELECT * FROM g"""))
                .awaitProgress("running");
        try {
            await().atMost(Invocation.PATIENCE)
                    .untilAsserted(() -> assertThat(doctor("--database=default"))
                            .anyMatch(line -> line.matches("warn\\|jobs\\|" + name + ".*checkpoints have failed.*")));
        } finally {
            sql("STOP JOB '" + run.job() + "'");
            run.fails();
        }
    }
}
