package dev.skep.core.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.ForeignFormats;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The files of a format that only Hive's own classes know. They are read whole, and never written. */
record ForeignFiles(Storage storage, HiveTable table, FileEncoding encoding) implements RowFiles {
    private static final int GUESSED_ROW_BYTES = 100;

    @Override
    public RowReader read(Path file, long offset, long length, Set<Integer> columns) throws IOException {
        ForeignFormats.Rows rows = ForeignFormats.find()
                .orElseThrow(() -> new SkepException(
                        ErrorCode.UNSUPPORTED_TABLE,
                        "cannot read " + table.name() + " without the jar of skep-hive-bridge"))
                .read(storage.configuration(), encoding, file.toString());
        return new RowReader() {
            @Override
            public @Nullable List<@Nullable Object> next() throws IOException {
                return rows.next();
            }

            @Override
            public void close() throws IOException {
                rows.close();
            }
        };
    }

    @Override
    public long estimateRows(Path file, long length) {
        return length / GUESSED_ROW_BYTES + 1;
    }

    @Override
    public void requireWritable() {
        throw readOnly();
    }

    @Override
    public RowWriter stage(Path file) {
        throw readOnly();
    }

    @Override
    public void join(List<Path> staged, Path target) {
        throw readOnly();
    }

    private SkepException readOnly() {
        return new SkepException(
                ErrorCode.UNSUPPORTED_TABLE,
                "cannot write to %s, which is stored with %s"
                        .formatted(table.name(), encoding.properties().get(ForeignFormats.SERDE)),
                "Skep writes ORC, Parquet, delimited text, OpenCSV and JSON.");
    }
}
