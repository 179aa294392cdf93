package dev.skep.core.read;

import dev.skep.core.HiveSettings;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Goes through the committed rows of a full ACID table in the caller's thread. */
public record TableBatches(HiveSettings hive, HiveTable table) {
    /** The batches have all columns. */
    public void forEach(Consumer<LiveRows> action) {
        anyMatch(Scan.ofAll(new Storage(hive), table), batch -> {
            action.accept(batch);
            return false;
        });
    }

    public boolean hasRows() {
        return hasRowsWrittenAfter(-1);
    }

    /** A compaction keeps each row's write id. */
    public boolean hasRowsWrittenAfter(long writeId) {
        return anyMatch(
                Scan.of(new Storage(hive), table, List.of(), RowFilter.ANY),
                batch -> IntStream.range(0, batch.count())
                        .anyMatch(row -> batch.id(row).writeId() > writeId));
    }

    private boolean anyMatch(Scan scan, Predicate<LiveRows> test) {
        try (ReadSession session = new ReadSession(hive)) {
            for (ReadSplit split : session.read(table, RowFilter.ANY).planWithIds(new SplitSizes(Long.MAX_VALUE, 0))) {
                try (SplitRows rows = scan.open(split)) {
                    for (LiveRows batch = rows.next(); batch != null; batch = rows.next()) {
                        if (test.test(batch)) {
                            return true;
                        }
                    }
                }
            }
            return false;
        } catch (IOException e) {
            throw Storage.failed("read the rows of " + table.name(), e);
        }
    }
}
