package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.testing.Receiver;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** With the default settings, and so in minutes. bench/alerts runs it. */
@EnabledIfSystemProperty(named = "skep.test.alerts", matches = "true")
class AlertingIT extends WithHome {
    private static final Duration PATIENCE = Duration.ofMinutes(6);

    @Test
    void stoppedSourceEmptyPartitionAndStalledCompactorEachAlertOnceAcrossAKillAndResolve() throws IOException {
        sql("""
                CREATE DATABASE ${t};
                CREATE TABLE ${t}.topic (n INT) WITH ('connector' = 'kafka', 'topic' = '${t}', 'properties.bootstrap.servers' = '${kafka}',
                  'scan.startup.mode' = 'earliest-offset', 'format' = 'json');
                CREATE TABLE ${t}.landed (n INT);
                CREATE TABLE ${t}.days (n INT) PARTITIONED BY (dt STRING);
                INSERT INTO ${t}.days VALUES (1, '1');
                INSERT INTO ${t}.days VALUES (2, '1')""");
        String feed =
                "CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '50', 'number-of-rows' = '%d'); INSERT INTO ${t}.topic SELECT * FROM g";
        Invocation stream = skep(
                        "run",
                        script("INSERT INTO ${t}.landed SELECT * FROM ${t}.topic"),
                        "-Dexecution.checkpointing.interval=30 s")
                .awaitProgress("running");
        try (MetastoreConnection metastore =
                        new MetastoreConnection(HiveSettings.ofMetastore("thrift://" + addressOf("metastore")));
                Receiver receiver = new Receiver()) {
            Files.writeString(directory.resolve("checks.yaml"), "alerts: [{url: '" + receiver.url() + "'}]");
            Serving first = Serving.of(launch("serve", "--port=0"));
            sql(feed.formatted(500));
            Instant stopped = Instant.now();
            new CompactionQueue(metastore).request(new TableName(name, "days"), "dt=1", CompactionKind.MAJOR, null);
            sql("ALTER TABLE ${t}.days ADD PARTITION (dt = '2')");

            for (String kind : List.of("latest-partition", "input", "compaction")) {
                await().atMost(PATIENCE)
                        .until(() -> Serving.notices(receiver, name).contains("firing " + kind));
                System.out.println("The alert " + kind + " had come after "
                        + Duration.between(stopped, Instant.now()).toSeconds() + " s");
            }
            await().pollDelay(Duration.ofSeconds(2)).until(first.command()::isRunning);
            first.command().kill();

            try (Serving second = Serving.of(launch("serve", "--port=0"))) {
                await().pollDelay(Duration.ofSeconds(45)).atMost(PATIENCE).until(second.command()::isRunning);
                assertThat(Serving.notices(receiver, name)).hasSize(3);
                sql(feed.formatted(50) + "; INSERT INTO ${t}.days VALUES (3, '2')");
                skep("compact", name + ".days", "--major").succeeds();
                await().atMost(PATIENCE)
                        .until(() -> Serving.notices(receiver, name).size() >= 6);
            }

            assertThat(Serving.notices(receiver, name))
                    .containsExactlyInAnyOrder(
                            "firing latest-partition",
                            "firing input",
                            "firing compaction",
                            "resolved latest-partition",
                            "resolved input",
                            "resolved compaction");
        } finally {
            stream.interrupt().succeeds();
        }
    }
}
