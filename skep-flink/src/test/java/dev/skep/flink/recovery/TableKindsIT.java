package dev.skep.flink.recovery;

import static dev.skep.flink.recovery.Pipeline.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams into tables of every kind, while people work on them. */
@Tag("long")
class TableKindsIT {
    private static final String PLAIN = " STORED AS PARQUET";

    @TempDir
    Path state;

    @OnBothHives
    void aPartitionThatWasNotYetCommittedAppearsAfterARestore(Session session) {
        for (String storage : List.of(PLAIN, Session.INSERT_ONLY)) {
            String table = "CREATE TABLE t (n INT) PARTITIONED BY (p INT)" + storage;
            try (Pipeline pipeline = new Pipeline(session, state.resolve("" + storage.length()), table)) {
                Job killed = pipeline.start(2).send(1);
                String uncommitted = killed.savepoint();
                killed.cancel();
                assertThat(session.sql("SHOW PARTITIONS t")).as(storage).isEmpty();

                pipeline.restore(uncommitted, 3).commit(2).send(3).cancel();
                pipeline.restore(pipeline.lastCheckpoint(), 1).send(3).finish();

                assertThat(session.inHive("SHOW PARTITIONS t")).as(storage).containsExactly("p=0", "p=1");
                pipeline.assertRowsUpTo(3);
                assertThat(pipeline.staged()).isEmpty();
            }
            session.sql("DROP TABLE t");
        }
    }

    @OnBothHives
    void aColumnThatIsAddedBetweenTwoJobsIsWrittenToAnOldPartitionToo(Session session) {
        String table = "CREATE TABLE t (id INT) PARTITIONED BY (p STRING) STORED AS TEXTFILE";
        try (Pipeline pipeline = new Pipeline(session, state, table).select("n, IF(n < 3, 'a', 'b')")) {
            String stopped = pipeline.start(2).send(1).stopWithSavepoint();
            session.inHive("ALTER TABLE t ADD COLUMNS (note STRING)");

            pipeline.select("n, IF(n < 3, 'n', 'm'), IF(n < 3, 'a', 'b')")
                    .restore(stopped, 2)
                    .send(3)
                    .finish();

            assertThat(session.inHive("SELECT * FROM t"))
                    .containsExactlyInAnyOrder("1\tNULL\ta", "2\tn\ta", "3\tm\tb")
                    .containsExactlyInAnyOrderElementsOf(session.query("SELECT * FROM t"));
        }
    }

    @OnBothHives
    void hiveCountsAStreamsRowsAndAnOverwriteReplacesOnlyTheEarlierOnes(Session session) {
        for (String storage : List.of(PLAIN, Session.ACID)) {
            String table = "CREATE TABLE t (n INT)" + storage;
            try (Pipeline pipeline = new Pipeline(session, state.resolve("" + storage.length()), table).select("n")) {
                session.inHive("INSERT INTO t VALUES (0)");
                Job job = pipeline.start(2).commit(2);
                patiently()
                        .pollInSameThread()
                        .until(() -> session.sql("SELECT n FROM t").size() == 3);
                assertThat(session.inHive("SELECT count(*), max(n) FROM t"))
                        .as(storage)
                        .containsExactly("3\t2");

                job.send(3).savepoint();
                session.sql("INSERT OVERWRITE t VALUES (-1)");
                job.send(4).finish();

                pipeline.assertRows(List.of(-1, 3, 4));
            }
            session.sql("DROP TABLE t");
        }
    }

    @Test
    void aPartitionThatWaitsIsNotRegisteredInAnotherFormatThanItsFiles() {
        String table =
                "CREATE TABLE t (n INT) PARTITIONED BY (p INT) STORED AS PARQUET TBLPROPERTIES ('sink.partition-commit.delay'='1 h')";
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Pipeline pipeline = new Pipeline(session, state, table).select("n, n")) {
            String stopped = pipeline.start(1).send(1).stopWithSavepoint();
            session.inHive("ALTER TABLE t SET FILEFORMAT TEXTFILE");

            assertThat(pipeline.restore(stopped, 1).failure()).contains("SCHEMA_CHANGED", "[p=1] waited");

            session.inHive(
                    "ALTER TABLE t SET FILEFORMAT PARQUET",
                    "ALTER TABLE t ADD PARTITION (p = 1)",
                    "ALTER TABLE t SET FILEFORMAT TEXTFILE");
            pipeline.restore(stopped, 1).send(2).finish();
            assertThat(session.sql("SELECT n FROM t")).containsExactlyInAnyOrder("1", "2");
        }
    }
}
