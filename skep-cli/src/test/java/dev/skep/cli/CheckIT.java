package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.table.TableName;
import dev.skep.local.Home;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.TableReading;
import dev.skep.testing.Receiver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Element;

@Tag("long")
class CheckIT extends WithHome {
    private Invocation check(String checks, String... more) throws IOException {
        Files.writeString(directory.resolve("mine.yaml"), "checks:\n" + checks);
        return skep(Stream.concat(
                        Stream.of("check", "mine.yaml", "--var=t=" + name, "--format=tsv", "--no-header"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private List<String> results(Invocation check) {
        check.status();
        return check.out()
                .lines()
                .filter(line -> line.contains(name) || line.contains("mine"))
                .map(line -> line.replace("default." + name, "t")
                        .replaceFirst("\t[^\t]*Z\t.*", "")
                        .replace('\t', '|'))
                .toList();
    }

    @Test
    void queriesFindWhatIsWrongAndResultsAreKept() throws Exception {
        sql("""
                CREATE TABLE ${t} (id INT, state STRING) PARTITIONED BY (dt STRING);
                INSERT INTO ${t} VALUES (1, 'paid', '1'), (1, 'it''s', '1'), (2, CAST(NULL AS STRING), '1'), (3, 'paid', '2');
                CREATE TABLE ${t}_copy AS SELECT * FROM ${t} WHERE id < 3""");

        Invocation check = check("""
                - {table: "${t}", not-null: [id, state], unique: id, accepted: {state: [paid, "it'"], id: [1, 2, 3]}, reconcile: "${t}_copy"}
                - {name: mine today, table: "${t}", not-null: state, unique: id, partition: latest}
                - {name: mine <&>, sql: "SELECT * FROM ${t} WHERE id > 1 -- too high\\n;"}
                - {name: mine broken, table: "${t}", unique: nope}
                - {name: mine absent, table: "${t}", unique: id, partition: dt=9}
                """, "--junit=out.xml");

        assertThat(check.fails()).startsWith("error[CHECK_FAILED]: 7 of 9 checks");
        assertThat(results(check))
                .containsExactly(
                        "pass|mine today not-null|holds in 1 row",
                        "pass|mine today unique|0 of 1 key repeated",
                        "fail|t not-null|state is null in 1 row",
                        "fail|t unique|1 of 3 keys repeated",
                        "fail|t accepted|state has another value in 1 row",
                        "fail|t reconcile|0 missing, 1 extra, 0 different",
                        "fail|mine <&>|the query gives 2 rows",
                        "error|mine broken|Column 'nope' not found in any table",
                        "error|mine absent|t has no partition dt=9");
        Element suite = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("out.xml").toFile())
                .getDocumentElement();
        assertThat(Stream.of("testcase", "failure", "error")
                        .map(tag -> suite.getElementsByTagName(tag).getLength()))
                .containsExactly(9, 5, 2);
        assertThat(results(skep("check", "--since=1h", "--format=tsv"))).containsAll(results(check));
    }

    @Test
    void rowsAreThoseOfTheWholeTableOrMarkedAsAnEstimate() throws IOException {
        Path files = directory.resolve("files");
        for (int day = 0; day < 90; day++) {
            Files.writeString(
                    Files.createDirectories(files.resolve("dt=" + day)).resolve("rows"), "n\n" + "1\n".repeat(10));
        }
        sql("""
                CREATE EXTERNAL TABLE ${t} (n INT) PARTITIONED BY (dt INT) STORED AS TEXTFILE LOCATION '%s'
                TBLPROPERTIES ('skip.header.line.count' = '1');
                MSCK REPAIR TABLE ${t}""".formatted(files.toUri()));
        assertThat(rowsAfterACheck()).isEqualTo("900 EXACT");

        Files.writeString(files.resolve("dt=89/large"), "n\n" + "1234567\n".repeat(400_000));

        assertThat(rowsAfterACheck()).matches("40[01]\\d{3} ESTIMATE");
        sql("DROP TABLE ${t}");
    }

    private String rowsAfterACheck() throws IOException {
        check("- {table: \"${t}\", freshness: 1h}\n").succeeds();
        try (HistoryDatabase history = new HistoryDatabase(Home.open(HOME).history("embedded"))) {
            TableReading reading =
                    history.get(TableReading.LATEST, "default." + name).orElseThrow();
            return reading.sample().rows() + " " + reading.accuracy();
        }
    }

    @Test
    void metadataTellsOfPartitionsFilesAndRows() throws IOException {
        String today = LocalDate.now(ZoneOffset.UTC).minusDays(1).toString();
        sql("CREATE TABLE ${t} (id INT) PARTITIONED BY (dt STRING); INSERT INTO ${t} VALUES (1, '" + today
                + "'), (2, '2020-01-01')");
        String checks = """
                - {table: "${t}", freshness: 1h, max-files: 1, max-deltas: 1, compaction: 1h, min-rows: 1, per: 1s}
                - {name: mine stale, table: "${t}", freshness: 0}
                - {name: mine yesterday, table: "${t}", latest-partition: {dt: yyyy-MM-dd}, delay: 1d, zone: UTC}
                - {name: mine missing, table: "${t}", latest-partition: {dt: yyyy}}
                - {table: "${t}_gone", freshness: 1h}
                """;
        assertThat(results(check(checks)).stream().map(line -> line.replaceFirst("\\|[^|]*$", "")))
                .containsExactly(
                        "pass|t freshness",
                        "pass|t max-files",
                        "pass|t max-deltas",
                        "pass|t compaction",
                        "waiting|t min-rows",
                        "pass|mine yesterday",
                        "fail|mine stale",
                        "fail|mine missing",
                        "error|t_gone freshness");
        // It is 2 if the server has read the table while it was empty.
        long writtenBefore = latestSample().written();

        sql("INSERT INTO ${t} SELECT id + 2, dt FROM ${t}; DELETE FROM ${t} WHERE dt = '" + today + "'");

        assertThat(results(check(checks)))
                .contains(
                        "fail|t max-files|3 files in dt=" + today + "; the limit is 1",
                        "fail|t max-deltas|3 deltas in dt=" + today + "; the limit is 1",
                        "fail|mine yesterday|the partition dt=" + today + " is empty");
        assertThat(results(skep("check", "--format=tsv")))
                .contains("fail|t latest-partition|the partition dt=" + today + " is empty");
        assertThat(latestSample())
                .extracting(TableReading.Sample::rows, TableReading.Sample::written)
                .containsExactly(2L, writtenBefore + 2);
    }

    private TableReading.Sample latestSample() throws IOException {
        try (HistoryDatabase history = new HistoryDatabase(Home.open(HOME).history("embedded"))) {
            return history.get(TableReading.LATEST, "default." + name)
                    .orElseThrow()
                    .sample();
        }
    }

    @Test
    void stalledCompactionIsReportedRequestedAgainAndResolved() throws IOException {
        sql("CREATE TABLE ${t} (id INT); INSERT INTO ${t} VALUES (1); INSERT INTO ${t} VALUES (2)");
        // The embedded Hive has no worker.
        try (MetastoreConnection metastore =
                        new MetastoreConnection(HiveSettings.ofMetastore("thrift://" + addressOf("metastore")));
                Receiver receiver = new Receiver()) {
            // A Flink that an earlier test killed may have left a transaction open, and the cleaner would wait for it.
            new Snapshots(metastore).transactions().open().forEach(id -> HiveTransaction.abort(metastore, id));
            new CompactionQueue(metastore).request(new TableName("default", name), "", CompactionKind.MAJOR, null);
            Files.writeString(directory.resolve("checks.yaml"), """
                    request-compactions: true
                    defaults: false
                    alerts: [{url: "%s"}]
                    checks: [{table: %s, compaction: 1s, for: 0}]""".formatted(receiver.url(), name));

            try (Serving serving = Serving.of(skep("serve", "--port=0"))) {
                assertThat(skep("serve", "--port=0").fails()).contains("another skep serve");
                await().atMost(Invocation.PATIENCE)
                        .until(() ->
                                Serving.notices(receiver, "default." + name).size() == 2);
            }

            assertThat(Serving.notices(receiver, "default." + name))
                    .containsExactly("firing compaction", "resolved compaction");
            assertThat(HOME.resolve("warehouse").resolve(name)).isDirectoryContaining("glob:**/base_*");
        }
    }
}
