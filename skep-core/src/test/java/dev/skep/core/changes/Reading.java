package dev.skep.core.changes;

import dev.skep.core.StoredForm;
import dev.skep.core.TestTable;
import dev.skep.core.compact.HistoryClaims;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.Scan;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;

/** A stream whose place passes through its stored form at every stop. */
final class Reading implements AutoCloseable {
    private static final StoredForm<StreamPosition> FORM = new StoredForm<>("a place", StreamPosition.class, 1);

    private final TestTable table;
    private ChangeStream stream;
    private StreamPosition place = StreamPosition.START;

    Reading(TestTable table) {
        this.table = table;
        this.stream = open();
    }

    private ChangeStream open() {
        return new ChangeStream(table.settings, table.table, RowFilter.ANY, parts -> parts);
    }

    List<String> round() throws IOException {
        return upTo(Integer.MAX_VALUE);
    }

    List<String> upTo(int count) throws IOException {
        List<String> changes = new ArrayList<>();
        Scan scan = Scan.ofAll(table.storage, table.table);
        try (ChangeRound round = stream.begin(place)) {
            while (changes.size() < count && advance(round, scan)) {
                LongColumnVector n = (LongColumnVector) round.row().batch().column(0);
                changes.add((round.step().inserts() ? "+" : "-")
                        + n.vector[n.isRepeating ? 0 : round.row().position()]);
            }
            place = changes.size() < count ? stream.finish(round) : round.place();
        }
        return changes;
    }

    void stop() throws IOException {
        stream.close();
        place = FORM.read(FORM.write(place));
        stream = open();
    }

    void claim(Duration time) throws IOException {
        new HistoryClaims(table.storage, table.table)
                .claim(new UUID(0, 0), place.highestFoldable(), Instant.now().plus(time));
    }

    @Override
    public void close() {
        stream.close();
    }

    private static boolean advance(ChangeRound open, Scan scan) throws IOException {
        ChangeRound.Progress progress;
        do {
            progress = open.advance(scan);
        } while (progress == ChangeRound.Progress.SEARCHING);
        return progress == ChangeRound.Progress.CHANGE;
    }
}
