package dev.skep.flink.sink;

import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.PlainWriter;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.RowBuffer;
import dev.skep.flink.compat.RowPacker;
import dev.skep.flink.data.VectorWriter;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/**
 * Keeps few rows as they came, because an encoder has buffers for each column. Many are encoded as they come, and
 * then take a fraction of the room, so the same memory makes larger stripes.
 */
final class OrcDraft implements Draft {
    private static final int BATCH_BYTES = 128 * 1024;

    /** What the drafts of one writer share. */
    static final class Tools {
        private final OrcFiles files;
        private final RowPacker packer;
        private final VectorWriter rowWriter;
        private final VectorizedRowBatch batch;
        private final StructColumnVector batchAsStruct;
        private final long encoderBytes;

        Tools(OrcFiles files, HiveTable table, RowType rowType) {
            this.files = files;
            this.packer = new RowPacker(rowType);
            this.rowWriter = VectorWriter.struct(table.name().toString(), table.rowType(), rowType);
            this.batch = files.newBatch();
            this.batchAsStruct = new StructColumnVector(batch.getMaxSize(), batch.cols);
            this.encoderBytes = files.encoderBytes();
        }
    }

    private final Tools tools;
    private RowBuffer rows;
    private @Nullable PlainWriter encoded;
    private long encodedRows;
    private long encodedBytes;

    OrcDraft(Tools tools) {
        this.tools = tools;
        this.rows = new RowBuffer(tools.packer);
    }

    @Override
    public void add(RowData row) throws IOException {
        rows.add(row);
        if (rows.memory() > BATCH_BYTES + (encoded == null ? tools.encoderBytes : 0)) {
            encodedBytes = tools.encoderBytes + encode().memory();
        }
    }

    private PlainWriter encode() throws IOException {
        PlainWriter writer = encoded == null ? tools.files.draftPlain() : encoded;
        encoded = writer;
        VectorizedRowBatch batch = tools.batch;
        batch.reset();
        rows.forEach(row -> {
            tools.rowWriter.set(tools.batchAsStruct, batch.size++, row);
            if (batch.size == batch.getMaxSize()) {
                writer.addRowBatch(batch);
                batch.reset();
            }
        });
        writer.addRowBatch(batch);
        encodedRows += rows.count();
        rows = new RowBuffer(tools.packer);
        return writer;
    }

    @Override
    public long count() {
        return encodedRows + rows.count();
    }

    @Override
    public long memory() {
        return encodedBytes + rows.memory();
    }

    @Override
    public void writeTo(Path file) throws IOException {
        PlainWriter writer = encode();
        tools.files.place(writer, file);
        close();
    }

    @Override
    public void close() throws IOException {
        try (PlainWriter closing = encoded) {
            encoded = null;
        }
    }
}
