package dev.skep.sql.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.flink.input.StartOffsets;
import dev.skep.hiveql.Dialect;
import dev.skep.ingest.Connectors;
import dev.skep.ingest.kafka.EmbeddedBroker;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.run.JobPlan;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.script.LocalPaths;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import dev.skep.sql.script.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checkpoints file their state under these ids, and run records file Kafka's start offsets under these origins. If one
 * changes, a stopped job no longer resumes, so the stored ones never do. Each job is planned, and none is submitted.
 */
class OperatorIdsTest {
    private static final Path STORED = Path.of("src/test/resources/stored/operator-ids");

    private static FakeBroker kafka;
    private static Clusters clusters;
    private static GatewayEngine engine;

    @BeforeAll
    static void declareTables() throws IOException {
        kafka = new FakeBroker();
        Configuration settings = Configuration.fromMap(Map.of(
                "execution.target", "remote",
                "execution.checkpointing.interval", "10 s",
                "table.local-time-zone", "UTC"));
        clusters = new Clusters(new UnusedFlink("http://" + kafka.address()), settings);
        Connectors connectors = new Connectors(
                Path.of("/skep-test"),
                false,
                UnaryOperator.identity(),
                new EmbeddedBroker(Optional::empty, () -> ""),
                progress -> {});
        engine = new GatewayEngine(
                settings,
                connectors,
                new Destination(clusters, Target.LOCAL),
                new LocalPaths(Path.of("").toAbsolutePath()));
        engine.addCatalog("hive", Map.of("type", StandInCatalogFactory.TYPE));
        read(Files.readString(STORED.resolve("tables.sql")))
                .forEach(step -> engine.execute(step).close());
    }

    @AfterAll
    static void close() throws IOException {
        engine.close();
        clusters.close();
        kafka.close();
    }

    private static List<Step> read(String script) {
        return new ScriptReader(new Variables(Map.of(), Set.of(), kafka::address, ""), Dialect.FLINK)
                .read(new SourceText("a.sql", script));
    }

    private static JobPlan plan(String statement, StartOffsets offsets) {
        List<JobPlan> planned = new ArrayList<>();
        CancellationException notSubmitted = new CancellationException();
        SqlEngine.Retry firstTry = new SqlEngine.Retry(offsets, Set.of(), new Configuration());
        assertThatThrownBy(() -> engine.submit(read(statement).get(0), new Configuration(), firstTry, plan -> {
                    planned.add(plan);
                    throw notSubmitted;
                }))
                .hasRootCause(notSubmitted);
        return planned.get(0);
    }

    private static List<String> idsOf(String kind, String statement) {
        List<String> ids = plan(statement, new StartOffsets(Map.of())).operators().stream()
                .filter(operator -> operator.name().startsWith(kind))
                .map(JobPlan.Operator::id)
                .toList();
        assertThat(ids).isNotEmpty();
        return ids;
    }

    /** The file has a paragraph for each job: its statement, and then what is stored of its plan. */
    static Stream<String> storedJobs() throws IOException {
        return Stream.of(Files.readString(STORED.resolve("jobs.txt")).split("\n\n", -1));
    }

    @ParameterizedTest(name = "job {index}")
    @MethodSource("storedJobs")
    void eachOperatorHasItsStoredId(String stored) {
        List<String> lines = stored.lines().toList();
        StartOffsets offsets = new StartOffsets(Map.of());

        JobPlan plan = plan(lines.get(0), offsets);

        List<String> found = new ArrayList<>(List.of(lines.get(0), plan.bounded() ? "bounded" : "unbounded"));
        plan.operators()
                .forEach(operator -> found.add(operator.id() + " " + operator.name()
                        + (operator.needsPosition() ? " (needs its position)" : "")));
        offsets.asMap().forEach((origin, first) -> found.add("offsets of " + origin + ": " + first));
        assertThat(found).containsExactlyInAnyOrderElementsOf(lines);
    }

    @Test
    void aSourceKeepsItsIdInAnotherQueryAndUnderAnotherName() {
        assertThat(idsOf(
                        JobPlan.POSITION_IN,
                        "INSERT INTO totals SELECT shop, COUNT(*) FROM stock WHERE id > 1 GROUP BY shop"))
                .isEqualTo(idsOf(JobPlan.POSITION_IN, "INSERT INTO ids SELECT id FROM orders"));
    }

    @Test
    void anAggregationKeepsItsIdOnlyWhileAllThatLeadsToItIsTheSame() {
        String totals = "INSERT INTO totals SELECT %s, COUNT(*) FROM %s WHERE id > %d GROUP BY shop";
        List<String> ids = idsOf("GroupAggregate", totals.formatted("shop", "files", 0));

        assertThat(idsOf("GroupAggregate", totals.formatted("UPPER(shop)", "files", 0)))
                .isEqualTo(ids);
        assertThat(idsOf("GroupAggregate", totals.formatted("shop", "files", 1)))
                .isNotEqualTo(ids);
        assertThat(idsOf("GroupAggregate", totals.formatted("shop", "files /*+ OPTIONS('path' = 'other') */", 0)))
                .isNotEqualTo(ids);
    }
}
