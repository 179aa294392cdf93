package dev.skep.flink.sink;

import dev.skep.core.format.RowFiles;
import dev.skep.core.format.RowWriter;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.flink.compat.RowBuffer;
import dev.skep.flink.compat.RowPacker;
import dev.skep.flink.data.RowConversions;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The rows of one file of the table's format, while they wait in memory. */
interface Draft extends Closeable {
    void add(RowData row) throws IOException;

    long count();

    long memory();

    /** Once only. It frees the memory. */
    void writeTo(Path file) throws IOException;

    static Supplier<Draft> of(Storage storage, HiveTable table, RowType rowType) {
        if (table.encoding().format() == StorageFormat.ORC) {
            OrcDraft.Tools tools = new OrcDraft.Tools(new OrcFiles(storage, table), table, rowType);
            return () -> new OrcDraft(tools);
        }
        RowFiles files = RowFiles.of(storage, table, table.encoding());
        Function<RowData, List<@Nullable Object>> values =
                RowConversions.fromFlink(table.name().toString(), table.rowType(), rowType);
        RowPacker packer = new RowPacker(rowType);
        return () -> new OfRows(new RowBuffer(packer), files, values);
    }

    record OfRows(RowBuffer rows, RowFiles files, Function<RowData, List<@Nullable Object>> values) implements Draft {
        @Override
        public void add(RowData row) {
            rows.add(row);
        }

        @Override
        public long count() {
            return rows.count();
        }

        @Override
        public long memory() {
            return rows.memory();
        }

        @Override
        public void writeTo(Path file) throws IOException {
            try (RowWriter writer = files.stage(file)) {
                rows.forEach(row -> writer.write(values.apply(row)));
            }
        }

        @Override
        public void close() {}
    }
}
