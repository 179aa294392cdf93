package dev.skep.ops.materialized;

import static dev.skep.ops.materialized.Definitions.continuous;
import static dev.skep.ops.materialized.Definitions.every;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.TableLedger;
import dev.skep.ops.compare.ComparisonResult;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.sql.PartitionScope;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which state each partition gets. A verdict is shown as its partition, state and note. */
class ReconciliationTest {
    private static final String FIRST = "dt=2024-05-01";
    private static final ComparisonResult MISSING = new ComparisonResult(1, 1, 0, 0, Map.of(), List.of());

    @TempDir
    Path directory;

    private FakeTable table;
    private Optional<Map<String, IdSnapshot>> reached;
    private Optional<Instant> reported = Optional.of(Instant.now());

    private void givenTwoDays(Definitions definition) {
        table = new FakeTable(definition, directory);
        table.source.insert("2024-05-01 a", "2024-05-02 b");
        table.stream();
        reached = Optional.of(table.sourcePositions());
    }

    /** Adds rows that the table claims to have taken, and has not. */
    private void lose(String... rows) {
        table.source.insert(rows);
        reached = Optional.of(table.sourcePositions());
    }

    private Map<String, ComparisonResult> compare(PartitionScope scope, Map<String, IdSnapshot> asOf) {
        assertThat(asOf).containsEntry("db.t", IdSnapshot.upTo(table.lastWriteId()));
        Map<String, ComparisonResult> findings = new TreeMap<>();
        Stream.concat(table.partitions().stream(), table.digestsAsOf(asOf).keySet().stream())
                .filter(name -> scope.contains(table.table(), name))
                .forEach(name -> findings.put(
                        name,
                        table.partitions().contains(name)
                                        && !table.differAsOf(asOf, PartitionScope.of(table.table(), List.of(name)))
                                ? ComparisonResult.NONE
                                : MISSING));
        return findings;
    }

    private List<Verdict> verdicts(String... partitions) {
        TableLedger.Reading ledger =
                new TableLedger.Reading(IdSnapshot.upTo(table.lastWriteId()), Map.of(), table.seals());
        return new Reconciliation(table, this::compare, new SyncStatus(ledger, reached, reported))
                .run(PartitionScope.parse(table.table(), List.of(partitions)));
    }

    private List<String> reconcile(String... partitions) {
        return verdicts(partitions).stream()
                .map(verdict ->
                        String.join("|", verdict.partition(), verdict.state().toString(), verdict.note()))
                .toList();
    }

    @Test
    void aRowThatTheStreamHasPassedIsADifference() {
        givenTwoDays(continuous());
        lose("2024-05-02 lost");

        assertThat(reconcile()).containsExactly("dt=2024-05-01|equal|", "dt=2024-05-02|different|");
    }

    @Test
    void lagIsNoDifferenceExceptInASealedPartition() {
        givenTwoDays(continuous());
        table.refresh(FIRST);
        table.source.insert("2024-05-01 late", "2024-05-02 new", "2024-05-03 new");
        table.late.put(FIRST, 1L);

        assertThat(reconcile())
                .containsExactly(
                        "dt=2024-05-01|different|sealed",
                        "dt=2024-05-02|equal|as far as the stream has read; commits behind: 1");
        assertThat(verdicts()).extracting(Verdict::late).containsExactly(1L, 0L);
    }

    @Test
    void aDifferenceMayBeLagWhereTheSourcesCannotBeReadAsTheStreamSawThem() {
        givenTwoDays(continuous());
        table.source.insert("2024-05-01 new");
        table.source.compact();

        assertThat(reconcile(FIRST))
                .containsExactly("dt=2024-05-01|live|the sources cannot be read as its stream last saw them");
    }

    @Test
    void aDifferenceMayBeLagBeforeTheFirstCommit() {
        givenTwoDays(continuous());
        lose("2024-05-01 new");
        reached = Optional.empty();
        reported = Optional.empty();

        assertThat(reconcile(FIRST)).containsExactly("dt=2024-05-01|live|its stream has not committed yet");
    }

    @Test
    void aSilentStreamFailsOnceItIsBehind() {
        givenTwoDays(continuous());
        reported = Optional.of(Instant.now().minusSeconds(3600));
        assertThat(verdicts()).hasSize(2).noneMatch(Verdict::isFault);

        table.source.insert("2024-05-02 new");

        assertThat(reconcile()).startsWith("|failed|its stream does not run; commits behind: 1");
    }

    @Test
    void windowsMayBeOpenFromTheNewestDayOn() {
        givenTwoDays(continuous().windowed());
        lose("2024-05-01 dropped", "2024-05-02 open", "2024-05-03 open");

        assertThat(reconcile())
                .containsExactly(
                        "dt=2024-05-01|different|",
                        "dt=2024-05-02|live|it may have open windows",
                        "dt=2024-05-03|live|it may have open windows");
    }

    @Test
    void aScheduleExcusesOnlyThePartitionsThatItWillStillReach() {
        givenTwoDays(every(Duration.ofDays(1)).timeFormats(Map.of("dt", "yyyy-MM-dd")));
        new Refresh(table, table).runScheduled(Instant.parse("2024-05-02T00:05:00Z"));
        table.source.insert("2024-05-01 late", "2024-05-02 new");

        assertThat(reconcile())
                .containsExactly("dt=2024-05-01|different|", "dt=2024-05-02|live|its next refresh is still to come");
    }

    @Test
    void aScheduleExcusesNothingWhileItsSourcesAreUnchanged() {
        givenTwoDays(every(Duration.ofDays(1)));
        lose("2024-05-01 lost");

        assertThat(reconcile(FIRST)).containsExactly("dt=2024-05-01|different|");
    }

    @Test
    void aSourceOutsideHiveMayAlwaysHaveChanged() {
        givenTwoDays(every(Duration.ofDays(1)).alsoReading("jdbc db.rates"));
        lose("2024-05-01 new");

        assertThat(reconcile(FIRST)).containsExactly("dt=2024-05-01|live|its next refresh is still to come");
    }

    @Test
    void noRowsAreEqualUnlessAPartitionWasAskedForThatIsNotEvenSealed() {
        table = new FakeTable(continuous(), directory);
        reached = Optional.of(table.sourcePositions());
        assertThat(reconcile()).containsExactly("|equal|no rows");
        assertThat(reconcile(FIRST)).containsExactly("|failed|neither side has such a partition");

        table.refresh(FIRST);

        assertThat(reconcile(FIRST)).containsExactly("dt=2024-05-01|equal|sealed");
    }
}
