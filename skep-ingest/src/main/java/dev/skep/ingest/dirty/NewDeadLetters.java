package dev.skep.ingest.dirty;

import dev.skep.core.HiveSettings;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.TableBatches;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.RowPacker;
import dev.skep.flink.data.VectorReader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Leaves out the dead letters that a batch job's failed tries have committed. A file may have been edited since, so its
 * records are known by their bytes and counted, and not by their lines.
 */
final class NewDeadLetters extends RichFilterFunction<RowData> {
    private static final long serialVersionUID = 1L;

    private static final RowType COLUMNS = DeadLetterTable.ROW_TYPE;
    private static final int TIME = COLUMNS.getFieldIndex("rejected_at");
    private static final int[] RECORD = Stream.of(
                    "source_table",
                    "kafka_topic",
                    "kafka_partition",
                    "kafka_offset",
                    "file_path",
                    "raw_key",
                    "raw_value")
            .mapToInt(COLUMNS::getFieldIndex)
            .toArray();

    private final HiveSettings hive;
    private final HiveTable table;
    private final long firstTry;
    private final RowPacker records = new RowPacker(
            RowType.of(Arrays.stream(RECORD).mapToObj(COLUMNS::getTypeAt).toArray(LogicalType[]::new)));

    /** How often the table has each record, by its digest. */
    private final Map<UUID, Integer> kept = new HashMap<>();

    NewDeadLetters(HiveSettings hive, HiveTable table, long firstTry) {
        this.hive = hive;
        this.table = table;
        this.firstTry = firstTry;
    }

    @Override
    public void open(OpenContext context) {
        List<VectorReader> readers = table.columns().stream()
                .map(column -> VectorReader.of(column.name(), column.type()))
                .toList();
        new TableBatches(hive, table).forEach(batch -> count(batch, readers));
    }

    /** The first try's time is by the command's clock. A letter that a slower clock has dated must not seem older. */
    static RowData datedNoEarlierThan(long firstTry, RowData letter) {
        if (letter.getTimestamp(TIME, 9).getMillisecond() >= firstTry) {
            return letter;
        }
        GenericRowData dated = new GenericRowData(COLUMNS.getFieldCount());
        for (int i = 0; i < dated.getArity(); i++) {
            dated.setField(i, RowData.createFieldGetter(COLUMNS.getTypeAt(i), i).getFieldOrNull(letter));
        }
        dated.setField(TIME, TimestampData.fromEpochMillis(firstTry));
        return dated;
    }

    private void count(LiveRows batch, List<VectorReader> readers) {
        GenericRowData letter = new GenericRowData(readers.size());
        for (int row = 0; row < batch.count(); row++) {
            for (int column = 0; column < readers.size(); column++) {
                letter.setField(column, readers.get(column).read(batch.column(column), batch.position(row)));
            }
            if (!letter.isNullAt(TIME) && letter.getTimestamp(TIME, 9).getMillisecond() >= firstTry) {
                kept.merge(digestOf(letter), 1, Integer::sum);
            }
        }
    }

    @Override
    public boolean filter(RowData letter) {
        UUID digest = digestOf(letter);
        boolean isNew = !kept.containsKey(digest);
        kept.computeIfPresent(digest, (same, times) -> times == 1 ? null : times - 1);
        return isNew;
    }

    private UUID digestOf(RowData letter) {
        return UUID.nameUUIDFromBytes(
                records.bytesOf(ProjectedRowData.from(RECORD).replaceRow(letter)));
    }
}
