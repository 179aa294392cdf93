package dev.skep.flink.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveVersion;
import dev.skep.core.StoredForm;
import dev.skep.core.table.Bucketing;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.orc.TypeDescription;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadinessTest {
    private static final String TEN = "hr=2024-05-20 10";
    private static final String ELEVEN = "hr=2024-05-20 11";

    private static final HiveTable TABLE = new HiveTable(
            new TableName("db", "t"),
            0,
            "/t",
            List.of(),
            List.of(new Column("hr", TypeDescription.createString())),
            Bucketing.NONE,
            Map.of(),
            HiveVersion.HIVE_4,
            HiveTable.Kind.PLAIN,
            new FileEncoding(StorageFormat.TEXT, "struct<>", Map.of()));

    private final Configuration options = Configuration.fromMap(Map.of(
            "sink.partition-commit.trigger", "partition-time",
            "sink.partition-commit.delay", "1h",
            "partition.time-extractor.timestamp-pattern", "$hr:00:00"));

    private long now;
    private long checkpoint;

    private Readiness readiness(String zone, boolean wallClock, Readiness.State state) {
        return new Readiness(
                CommitPlan.of(TABLE, options, "hive", ZoneId.of(zone), wallClock),
                new PartitionTimes(TABLE, options, getClass().getClassLoader())::of,
                () -> now,
                state);
    }

    private static long at(String time, String zone) {
        return LocalDateTime.parse("2024-05-20T" + time)
                .atZone(ZoneId.of(zone))
                .toInstant()
                .toEpochMilli();
    }

    private Readiness.Verdict commit(Readiness readiness) {
        readiness.checkpoint(++checkpoint);
        return readiness.committedThrough(checkpoint);
    }

    @ParameterizedTest
    @CsvSource({"Asia/Shanghai,false", "America/Los_Angeles,false", "Asia/Shanghai,true", "America/Los_Angeles,true"})
    void anHourIsReadyWhenItIsOverInTheSessionsZone(String zone, boolean wallClock) {
        Readiness readiness = readiness(zone, wallClock, Readiness.State.START);
        readiness.rowsArrived(TEN, 1);
        readiness.watermarkArrived(at("10:59", wallClock ? "UTC" : zone));
        assertThat(commit(readiness).ready()).isEmpty();

        readiness.rowsArrived(ELEVEN, 1);
        readiness.watermarkArrived(at("11:01", wallClock ? "UTC" : zone));
        assertThat(commit(readiness)).isEqualTo(new Readiness.Verdict(List.of(TEN), 0));
    }

    @Test
    void aWatermarkCountsOnlyFromTheCheckpointThatHoldsTheRowsBeforeIt() {
        Readiness readiness = readiness("UTC", true, Readiness.State.START);
        readiness.rowsArrived(TEN, 1);
        readiness.checkpoint(1);
        readiness.watermarkArrived(at("11:01", "UTC"));
        readiness.rowsArrived(TEN, 1);
        readiness.checkpoint(2);

        assertThat(readiness.committedThrough(1).ready()).isEmpty();
        assertThat(readiness.committedThrough(2)).isEqualTo(new Readiness.Verdict(List.of(TEN), 0));
    }

    @Test
    void aRestoredJobMarksWhatItsForerunnerHadNotAndKnowsWhatIsLate() throws IOException {
        Readiness first = readiness("UTC", true, Readiness.State.START);
        first.watermarkArrived(at("11:01", "UTC"));
        commit(first);
        first.rowsArrived(ELEVEN, 1);
        StoredForm<Readiness.State> form = new StoredForm<>("the state", Readiness.State.class, 1);
        Readiness second = readiness("UTC", true, form.read(form.write(first.checkpoint(++checkpoint))));

        second.rowsArrived(TEN, 3);
        second.watermarkArrived(at("12:01", "UTC"));
        assertThat(commit(second)).isEqualTo(new Readiness.Verdict(List.of(TEN, ELEVEN), 3));
    }

    @Test
    void anIdleSourceLetsTheClockDecideButNotForLaterRows() {
        now = at("11:10", "Asia/Shanghai");
        Readiness readiness = readiness("Asia/Shanghai", true, Readiness.State.START);
        readiness.rowsArrived(ELEVEN, 1);
        commit(readiness);
        now = at("11:59", "Asia/Shanghai");
        assertThat(commit(readiness).ready()).isEmpty();
        now = at("14:01", "Asia/Shanghai");
        assertThat(commit(readiness).ready()).containsExactly(ELEVEN);

        readiness.rowsArrived(ELEVEN, 2);
        readiness.rowsArrived("hr=2024-05-20 12", 1);
        assertThat(commit(readiness)).isEqualTo(new Readiness.Verdict(List.of(ELEVEN), 2));
    }

    @Test
    void processTimeWaitsForTheDelayOrTheEndOfInput() {
        options.setString("sink.partition-commit.trigger", "process-time");
        Readiness readiness = readiness("UTC", false, Readiness.State.START);
        readiness.rowsArrived(TEN, 1);
        assertThat(commit(readiness).ready()).isEmpty();
        now += Duration.ofMinutes(61).toMillis();
        readiness.rowsArrived(ELEVEN, 1);
        assertThat(commit(readiness).ready()).containsExactly(TEN);

        readiness.inputEnded();
        assertThat(commit(readiness).ready()).containsExactly(ELEVEN);
    }
}
