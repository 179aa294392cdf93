package dev.skep.core.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.concurrent.Parallel;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.RowId;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitRows;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionValues;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys and versions as bytes. The table's files and staged ones pass through the same code, so equal values
 * always give equal bytes.
 */
public final class KeyReader {
    private static final byte[] NO_VERSION = {};
    private static final BigInteger ABOVE_ALL_DECIMALS = BigInteger.ONE.shiftLeft(129);

    /** What is done with each row. */
    @FunctionalInterface
    public interface Action {
        /** Versions compare as unsigned bytes. NULL is empty, and so the lowest. */
        void accept(byte[] key, byte[] version, RowId id) throws IOException;
    }

    private final HiveTable table;
    private final List<Integer> keyColumns;
    private final int versionColumn;
    private final Scan scan;

    public KeyReader(Storage storage, HiveTable table, TableKey key) {
        this.table = table;
        this.keyColumns = key.columns().stream().map(table::indexOf).toList();
        this.versionColumn = key.version() == null ? -1 : table.indexOf(key.version());
        this.scan = Scan.of(
                storage,
                table,
                Stream.concat(keyColumns.stream(), Stream.of(versionColumn))
                        .filter(column ->
                                column >= 0 && column < table.columns().size())
                        .toList(),
                RowFilter.ANY);
    }

    OrcFiles orc() {
        return scan.orc();
    }

    /** Passes over the rows with a NULL in their key, which no change can name. */
    public void forEach(ReadSplit split, Action action) throws IOException {
        List<byte[]> partition = partitionValues(split.partition());
        int stored = table.columns().size();
        ByteBuffer key = ByteBuffer.allocate(0);
        try (SplitRows rows = scan.open(split)) {
            for (LiveRows batch = rows.next(); batch != null; batch = rows.next()) {
                Parallel.stopIfInterrupted();
                for (int row = 0; row < batch.count(); row++) {
                    key.clear();
                    int done = 0;
                    for (int column : keyColumns) {
                        byte[] value = column < stored ? value(batch, column, row) : partition.get(column - stored);
                        if (value != null) {
                            key = withRoom(key, Integer.BYTES + value.length);
                            // The last value needs no length.
                            (++done == keyColumns.size() ? key : key.putInt(value.length)).put(value);
                        }
                    }
                    if (done == keyColumns.size()) {
                        action.accept(Arrays.copyOf(key.array(), key.position()), version(batch, row), batch.id(row));
                    }
                }
            }
        }
    }

    /** The key of one row of a staged file, for a message. */
    public String describe(ReadSplit file, long number) throws IOException {
        List<String> partition = PartitionNames.valuesOf(file.partition());
        int stored = table.columns().size();
        try (SplitRows rows = scan.open(file)) {
            for (LiveRows batch = rows.next(); batch != null; batch = rows.next()) {
                int row = Math.toIntExact(number - batch.id(0).number());
                if (row < batch.count()) {
                    StringJoiner text = new StringJoiner(", ");
                    for (int column : keyColumns) {
                        text.add(table.allColumns().get(column).name() + " = "
                                + (column < stored
                                        ? text(batch.column(column), batch.position(row))
                                        : partition.get(column - stored)));
                    }
                    return text.toString();
                }
            }
        }
        throw new IOException("A staged file of " + table.name() + " has no row " + number);
    }

    private static String text(ColumnVector vector, int position) {
        int at = vector.isRepeating ? 0 : position;
        if (vector instanceof DateColumnVector dates) {
            return LocalDate.ofEpochDay(dates.vector[at]).toString();
        }
        if (vector instanceof TimestampColumnVector times) {
            return LocalDateTime.ofEpochSecond(Math.floorDiv(times.time[at], 1000), times.nanos[at], ZoneOffset.UTC)
                    .toString();
        }
        StringBuilder text = new StringBuilder();
        vector.stringifyValue(text, at);
        return text.toString();
    }

    private static ByteBuffer withRoom(ByteBuffer buffer, int bytes) {
        return buffer.remaining() < bytes
                ? ByteBuffer.allocate(2 * (buffer.position() + bytes)).put(buffer.flip())
                : buffer;
    }

    /** Hive keeps hr=01 and hr=1 as it was given them, and a query takes them for the same. */
    private List<byte[]> partitionValues(String partition) {
        List<String> texts = PartitionNames.valuesOf(partition);
        List<Column> keys = table.partitionKeys();
        return IntStream.range(0, texts.size())
                .mapToObj(i -> PartitionValues.format(keys.get(i), PartitionValues.parse(keys.get(i), texts.get(i)))
                        .getBytes(UTF_8))
                .toList();
    }

    private byte[] version(LiveRows batch, int row) {
        byte[] value = versionColumn < 0 ? null : value(batch, versionColumn, row);
        return value == null
                ? NO_VERSION
                : ByteBuffer.allocate(1 + value.length).put((byte) 1).put(value).array();
    }

    private byte @Nullable [] value(LiveRows batch, int column, int row) {
        ColumnVector vector = batch.column(column);
        int at = vector.isRepeating ? 0 : batch.position(row);
        if (!vector.noNulls && vector.isNull[at]) {
            return null;
        }
        if (vector instanceof LongColumnVector numbers) {
            return ordered(numbers.vector[at], 0).array();
        }
        if (vector instanceof TimestampColumnVector times) {
            return ordered(Math.floorDiv(times.time[at], 1000), Integer.BYTES)
                    .putInt(times.nanos[at])
                    .array();
        }
        if (vector instanceof DecimalColumnVector decimals) {
            // The sum always has the same length, and is positive.
            return decimals.vector[at]
                    .getHiveDecimal()
                    .bigDecimalValue()
                    .setScale(table.columns().get(column).type().getScale())
                    .unscaledValue()
                    .add(ABOVE_ALL_DECIMALS)
                    .toByteArray();
        }
        BytesColumnVector bytes = (BytesColumnVector) vector;
        return bytes.length[at] == 0
                ? new byte[0]
                : Arrays.copyOfRange(bytes.vector[at], bytes.start[at], bytes.start[at] + bytes.length[at]);
    }

    private static ByteBuffer ordered(long number, int moreBytes) {
        return ByteBuffer.allocate(Long.BYTES + moreBytes).putLong(number ^ Long.MIN_VALUE);
    }
}
