package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MaintenanceIT extends WithHome {
    @Test
    void theEmbeddedWarehouseIsCompactedBySkepAndLargeWorkIsAJob() {
        sql("CREATE TABLE ${t} (n INT) PARTITIONED BY (p STRING);"
                + " INSERT INTO ${t} VALUES (1, 'it''s'), (2, 'b'); INSERT INTO ${t} VALUES (3, 'it''s'), (4, 'b')");

        Invocation one = skep(
                "compact",
                name,
                "--partition",
                "p=\"it's\"",
                "--major",
                "--format=tsv",
                "--no-header",
                "-Dskep.compaction.job-threshold=1b");

        assertThat(one.lines()).singleElement().asString().startsWith("p=it%27s\tmajor\t2\t1\t");
        assertThat(sql("SHOW JOBS")).anyMatch(job -> job.contains("Compact default." + name + "\tFINISHED"));
        assertThat(skep("compact", name, "--format=tsv", "--no-header").lines())
                .singleElement()
                .asString()
                .startsWith("p=b\tminor\t2\t1\t");
        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("1", "2", "3", "4");
        assertThat(sql("SHOW COMPACTIONS"))
                .filteredOn(row -> row.contains(name))
                .hasSize(2);
    }

    @Test
    void cleanListsLeftoversAndRemovesThemOnlyWhenTold() throws IOException {
        sql("CREATE TABLE ${t} (n INT); INSERT INTO ${t} VALUES (1)");
        Path abandoned =
                Files.createDirectories(HOME.resolve("warehouse/_skep_staging/default." + name + "/files-old"));
        FileTime lastMonth = FileTime.from(Instant.now().minus(Duration.ofDays(30)));
        Files.setLastModifiedTime(Files.writeString(abandoned.resolve("1_a.orc"), "rows"), lastMonth);
        Files.setLastModifiedTime(abandoned, lastMonth);

        assertThat(skep("clean", "--format=tsv", "--no-header").lines())
                .singleElement()
                .asString()
                .startsWith("default." + name + "\tstaged files\t")
                .endsWith("\t4\tfalse");
        assertThat(skep("clean", "--older-than=60d", "--delete", "--format=tsv", "--no-header")
                        .lines())
                .isEmpty();
        assertThat(skep("clean", "--older-than=7", "--delete").status()).isEqualTo(1);
        assertThat(abandoned).exists();

        skep("clean", "--delete").succeeds();
        assertThat(abandoned).doesNotExist();
    }

    @Test
    void anAbandonedRunLosesItsStateOnlyWhenToldAndDoesNotStartOverUnasked() throws IOException {
        String file = script("""
                CREATE TABLE ${t} (n INT);
                CREATE TEMPORARY TABLE endless (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1');
                INSERT INTO ${t} SELECT n FROM endless;
                """);
        Invocation run = skep("run", file).awaitProgress("running");
        skep("stop", name).succeeds();
        run.succeeds();
        Path state = HOME.resolve("runs/" + name + "/state");
        assertThat(skep("clean", "--delete").succeeds().err()).contains("Sparing", name);
        try (Stream<Path> files = Files.walk(HOME.resolve("runs/" + name))) {
            for (Path each : files.toList()) {
                Files.setLastModifiedTime(each, FileTime.from(Instant.now().minus(Duration.ofDays(8))));
            }
        }

        assertThat(skep("clean", "--format=tsv").succeeds().out()).contains("\trun\t" + name + "\t");
        assertThat(state).isNotEmptyDirectory();
        skep("clean", "--delete").succeeds();

        assertThat(state).isEmptyDirectory();
        assertThat(skep("run", file).fails()).contains("--fresh");
    }
}
