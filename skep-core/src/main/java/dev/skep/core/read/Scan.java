package dev.skep.core.read;

import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgument;

/**
 * What to read from each split of a table.
 *
 * @param columns positions in {@link HiveTable#columns()}
 * @param judgesStatistics whether only sound ones may skip a row group
 */
public record Scan(
        Storage storage,
        OrcFiles orc,
        HiveTable table,
        List<Integer> columns,
        RowFilter filter,
        Optional<SearchArgument> searchArgument,
        boolean judgesStatistics) {
    public static Scan of(Storage storage, HiveTable table, List<Integer> columns, RowFilter filter) {
        return new Scan(
                storage,
                new OrcFiles(storage, table),
                table,
                List.copyOf(columns),
                filter,
                SearchArguments.of(
                        filter, columns.stream().map(table.columns()::get).toList(), storage.configuration()),
                true);
    }

    /** Skips by all statistics and Bloom filters. A position of format version 1 counts the rows that this leaves. */
    public Scan believingAllStatistics() {
        return new Scan(
                storage,
                orc.withOldBloomFilters(),
                table,
                columns,
                filter,
                SearchArguments.withAllTexts(
                        filter, columns.stream().map(table.columns()::get).toList(), storage.configuration()),
                false);
    }

    public static Scan ofAll(Storage storage, HiveTable table) {
        return of(
                storage,
                table,
                IntStream.range(0, table.columns().size()).boxed().toList(),
                RowFilter.ANY);
    }

    public DecodedRows decode(ReadSplit split, FileEncoding encoding) {
        return new DecodedRows(this, split, encoding);
    }

    /** For a split of ORC files. */
    public SplitRows open(ReadSplit split) {
        return new SplitRows(this, split, false);
    }

    /** Faster. The rows have no ids, and a column of short decimals may be a {@code Decimal64ColumnVector}. */
    public SplitRows openValues(ReadSplit split) {
        return new SplitRows(this, split, true);
    }
}
