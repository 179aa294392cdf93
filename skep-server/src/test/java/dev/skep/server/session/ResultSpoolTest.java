package dev.skep.server.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResultSpoolTest {
    private static final ResolvedSchema SCHEMA =
            ResolvedSchema.physical(List.of("n", "text"), List.of(DataTypes.INT(), DataTypes.STRING()));

    private final AtomicLong waiting = new AtomicLong();

    private static RowData row(int n, int length) {
        return GenericRowData.ofKind(
                RowKind.fromByteValue((byte) (n % 4)),
                n,
                length == 0 ? null : StringData.fromString("é".repeat(length)));
    }

    private static String text(RowData row) {
        return row.getRowKind() + " " + row.getInt(0) + " "
                + (row.isNullAt(1) ? "NULL" : row.getString(1).toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void givesEachRowOnceAndInOrderHoweverAddingAndTakingAlternate(int seed) {
        Random random = new Random(seed);
        Deque<String> expected = new ArrayDeque<>();
        try (ResultSpool spool = new ResultSpool(SCHEMA, waiting, Long.MAX_VALUE)) {
            int next = 0;
            for (int turn = 0; turn < 60 || !expected.isEmpty(); turn++) {
                for (int adding = turn < 60 ? random.nextInt(200) : 0; adding > 0; adding--) {
                    RowData row = row(next++, random.nextInt(100) == 0 ? 200_000 : random.nextInt(3) * 1000);
                    spool.add(row);
                    expected.add(text(row));
                }
                for (RowData taken : spool.take(random.nextInt(250), 1 << 20)) {
                    assertThat(text(taken)).isEqualTo(expected.poll());
                }
                assertThat(spool.isEmpty()).isEqualTo(expected.isEmpty());
            }
        }
        assertThat(waiting).hasValue(0);
    }

    @Test
    void theLimitCountsAllResultsOfASessionButNotTheRowsThatWereFetched() {
        try (ResultSpool unread = new ResultSpool(SCHEMA, waiting, 1 << 20);
                ResultSpool read = new ResultSpool(SCHEMA, waiting, 1 << 20)) {
            unread.add(row(0, 300_000));
            for (int n = 0; n < 20; n++) {
                read.add(row(n, 150_000));
                assertThat(read.take(1, 1)).hasSize(1);
            }

            assertThatThrownBy(() -> read.add(row(0, 300_000))).hasMessageContaining("more than 1 MB");
        }
    }
}
