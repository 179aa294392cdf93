package dev.skep.ingest.dirty;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class NewDeadLettersTest {
    private static RowData letterAt(long millis) {
        GenericRowData letter = new GenericRowData(10);
        letter.setField(0, StringData.fromString("db.source"));
        letter.setField(5, 7L);
        letter.setField(9, TimestampData.fromEpochMillis(millis));
        return letter;
    }

    @Test
    void aSlowClockCannotDateALetterBeforeItsRun() {
        assertThat(NewDeadLetters.datedNoEarlierThan(5000, letterAt(4000))).isEqualTo(letterAt(5000));
        assertThat(NewDeadLetters.datedNoEarlierThan(5000, letterAt(6000))).isEqualTo(letterAt(6000));
    }
}
