package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveSettings;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableName;
import dev.skep.testing.StoredFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * The fixture is a home whose run was stopped partway through the numbers 1 to 20, less the databases
 * of the metastore and Kafka, which are not in Skep's formats. Users have such homes: if this fails,
 * migrate them.
 */
class StoredHomeIT extends WithHome {
    static final StoredFixture FIXTURE = new StoredFixture("home-v1");
    static final String TABLE = "warehouse/kept";
    static final String LEDGER = "warehouse/skep_sys.db/ledger_default_kept_43cd1093";

    private static final String RECORD = "runs/kept/run.json";

    @Test
    void stoppedRunOfTheFirstFormatResumes() throws IOException {
        // One commit gives the table and its ledger the write id of the fixture's files, which replace its own.
        sql("CREATE TABLE kept (id INT); INSERT INTO kept VALUES (0)");
        Path old = FIXTURE.restore(directory, createTime());
        for (String part : List.of(TABLE, LEDGER, RECORD)) {
            StoredFixture.copy(old.resolve(part), HOME.resolve(part), UnaryOperator.identity());
        }

        Invocation run = skep("run", old.resolve("kept.sql").toString()).succeeds();

        assertThat(run.err()).contains("Resuming kept", "finished earlier, skipped", "/savepoint-");
        assertThat(sql("SELECT COUNT(*), COUNT(DISTINCT id), MIN(id), MAX(id) FROM kept"))
                .containsExactly("20\t20\t1\t20");
    }

    @Test
    void homeOfTheFirstFormatOpensAndNewerOnesAreRefused() throws IOException {
        Path old = FIXTURE.restore(directory, 1_000_000_000);
        String[] jobs = {"jobs", "--home", old.toString(), "--format", "tsv"};
        assertThat(skep(jobs).succeeds().out()).contains("kept\tstopped");

        assertThat(skep("start", "kept", "--home", old.toString()).fails())
                .contains("has kept no script", "Give its 'skep run");
        assertThat(skep("logs", "kept", "--home", old.toString()).succeeds().err())
                .contains("has no log yet");

        // As if the command had died first, so that only Flink's record tells how the job ended.
        edit(old.resolve(RECORD), "STOPPED", "STARTED");
        assertThat(skep(jobs).succeeds().out()).contains("kept\tstopped");

        edit(old.resolve(RECORD), "\"format\" : 1", "\"format\" : 9");
        assertThat(skep(jobs).fails()).startsWith("error[FORMAT_TOO_NEW]: the run kept");
        edit(old.resolve("skep-home.properties"), "format=1", "format=9");
        assertThat(skep(jobs).fails()).startsWith("error[FORMAT_TOO_NEW]: the home");
    }

    private static void edit(Path file, String from, String to) throws IOException {
        assertThat(file).content().contains(from);
        StoredFixture.copy(file, file, text -> text.replace(from, to));
    }

    private int createTime() {
        String address = skep("status", "--format", "tsv").lines().stream()
                .filter(row -> row.startsWith("metastore\t"))
                .map(row -> row.split("\t", -1)[2])
                .findFirst()
                .orElseThrow();
        try (MetastoreConnection metastore = new MetastoreConnection(HiveSettings.ofMetastore(address))) {
            return new Tables(metastore).get(new TableName("default", "kept")).createTime();
        }
    }
}
