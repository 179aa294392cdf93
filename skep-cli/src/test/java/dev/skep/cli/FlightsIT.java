package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The flights example, as a user runs it, with each Hive as the judge. */
@Tag("long")
class FlightsIT extends WithHome {
    private static final String ROWS = "SELECT departure, delay, distance, origin, destination, dt FROM flights";

    @ParameterizedTest
    @EnumSource
    void hiveReadsWhatTheExampleWroteAndSkepReadsWhatHiveChanged(HiveRelease release) throws IOException {
        try (InputStream in = new GZIPInputStream(FlightsIT.class.getResourceAsStream("/flights/flights.jsonl.gz"))) {
            Files.copy(in, directory.resolve("flights.jsonl"));
        }
        TestHive hive = TestHive.of(release);
        hive.excuseCleanerRacesIn("flights");
        String conf = "--hive-conf-dir=" + hive.confDir();

        String example = Invocation.ROOT.resolve("examples/flights/flights.sql").toString();
        Invocation run = launch("run", example, "--var", "file=flights.jsonl", "--name", name, conf);

        assertThat(run.lines()).isEmpty();
        assertThat(hive.query("SELECT count(*), count(DISTINCT dt), count(DISTINCT origin), sum(delay), sum(distance)"
                        + " FROM flights"))
                .containsExactly("20000\t90\t220\t154078\t14476934");

        String buckets = "SELECT origin, ROW__ID.bucketid FROM ";
        List<String> placed =
                hive.query(buckets + "flights").stream().distinct().toList();
        hive.execute(
                "CREATE TABLE twin (origin STRING) CLUSTERED BY (origin) INTO 4 BUCKETS STORED AS ORC"
                        + " TBLPROPERTIES ('transactional' = 'true')",
                placed.stream()
                        .map(row -> "('" + row.substring(0, row.indexOf('\t')) + "')")
                        .collect(Collectors.joining(", ", "INSERT INTO twin VALUES ", "")));
        assertThat(placed).hasSize(220).containsExactlyInAnyOrderElementsOf(hive.query(buckets + "twin"));

        hive.execute(
                "UPDATE flights SET delay = 0 WHERE delay < 0 AND dt <= '2001-01-02'",
                "DELETE FROM flights WHERE distance > 1000 AND dt <= '2001-01-03'",
                "ALTER TABLE flights PARTITION (dt = '2001-01-01') COMPACT 'major'");
        await().atMost(Invocation.PATIENCE)
                .until(() -> hive.query("SHOW COMPACTIONS").stream()
                        .anyMatch(row -> row.contains("flights")
                                && (row.contains("succeeded") || row.contains("ready for cleaning"))));
        // Sorted, so that it runs as a job: a plain fetch on Hive 3 holds no lock against the cleaner.
        List<String> changed = hive.query(ROWS + " ORDER BY dt").stream()
                // JDBC adds the fraction.
                .map(row -> row.replace(":00.0\t", ":00\t"))
                .sorted()
                .toList();

        assertThat(changed).hasSizeBetween(19_000, 19_999);
        assertThat(skep("sql", conf, "--format", "tsv", "--no-header", "-e", ROWS).lines().stream()
                        .sorted()
                        .toList())
                .isEqualTo(changed);
    }
}
