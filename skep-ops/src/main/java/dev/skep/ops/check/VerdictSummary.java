package dev.skep.ops.check;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.history.RecordType;
import java.time.Duration;
import java.util.List;

/** The last verdict on a partition, without its rows. */
public record VerdictSummary(
        @JsonProperty("table") String table,
        @JsonProperty("partition") String partition,
        @JsonProperty("state") String state,
        @JsonProperty("rows") long rows,
        @JsonProperty("missing") long missing,
        @JsonProperty("extra") long extra,
        @JsonProperty("different") long different,
        @JsonProperty("note") String note,
        @JsonProperty("time") long time) {
    public static final RecordType<VerdictSummary> KEPT =
            new RecordType<>("reconciliations", VerdictSummary.class, Duration.ofDays(30));

    public static void keep(List<Verdict> verdicts, HistoryDatabase history) {
        long now = System.currentTimeMillis();
        history.inTransaction(() -> verdicts.forEach(verdict -> history.put(
                KEPT,
                verdict.table().qualified() + " " + verdict.partition(),
                new VerdictSummary(
                        verdict.table().qualified(),
                        verdict.partition(),
                        storedName(verdict.state()),
                        verdict.findings().rows(),
                        verdict.findings().missing(),
                        verdict.findings().extra(),
                        verdict.findings().different(),
                        verdict.note(),
                        now))));
    }

    private static String storedName(Verdict.State state) {
        return switch (state) {
            case EQUAL -> "equal";
            case DIFFERENT -> "different";
            case LIVE -> "live";
            case FIXED -> "fixed";
            case SKIPPED -> "skipped";
            case FAILED -> "failed";
        };
    }
}
