package dev.skep.ingest.files;

import dev.skep.core.SkepException;
import dev.skep.flink.runtime.Failures;
import dev.skep.ingest.compat.Decoders;
import dev.skep.ingest.compat.FileInternals;
import dev.skep.ingest.dirty.DirtyRecord;
import dev.skep.ingest.format.FileRecords;
import dev.skep.ingest.format.FileRecords.Row;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Files of JSON or CSV records, each of which gives its rows or one {@link DirtyRecord}. The connector's own reader of
 * lines forgets its position when it is restored, so a second restore would repeat rows.
 *
 * @param lenient whether the user has asked for bad records to be dropped
 * @param rowCounter for a changelog, its decoder with no columns. Savepoints of the connector's own reader count rows.
 */
public record LineFormat(
        DeserializationSchema<RowData> schema,
        boolean lenient,
        @Nullable DeserializationSchema<RowData> rowCounter) implements BulkFormat<RowData, FileSourceSplit> {
    @Override
    public BulkFormat.Reader<RowData> createReader(Configuration config, FileSourceSplit split) throws IOException {
        FileSourceSplit whole = isBlock(split)
                ? new FileSourceSplit(
                        split.splitId(),
                        split.path(),
                        0,
                        split.fileSize(),
                        split.fileModificationTime(),
                        split.fileSize())
                : split;
        return new RowsOfLines(FileInternals.open(new OneFile(this, split), config, whole));
    }

    @Override
    public BulkFormat.Reader<RowData> restoreReader(Configuration config, FileSourceSplit split) throws IOException {
        return createReader(config, split);
    }

    /** Only a savepoint of the connector's own reader has splits that are less than a file. */
    private static boolean isBlock(FileSourceSplit split) {
        return split.length() < split.fileSize();
    }

    @Override
    public boolean isSplittable() {
        return false;
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
        return schema.getProducedType();
    }

    private static final class OneFile extends SimpleStreamFormat<List<Row>> {
        private static final long serialVersionUID = 1L;

        private final LineFormat format;
        private final FileSourceSplit split;

        OneFile(LineFormat format, FileSourceSplit split) {
            this.format = format;
            this.split = split;
        }

        @Override
        public StreamFormat.Reader<List<Row>> createReader(Configuration config, FSDataInputStream stream)
                throws IOException {
            FileRecords records;
            try {
                records = open(stream);
            } catch (SkepException stop) {
                throw Failures.forFlink(stop);
            }
            return new StreamFormat.Reader<>() {
                @Override
                public @Nullable List<Row> read() throws IOException {
                    try {
                        return records.next();
                    } catch (SkepException stop) {
                        throw Failures.forFlink(stop);
                    }
                }

                @Override
                public void close() throws IOException {
                    stream.close();
                }
            };
        }

        private FileRecords open(FSDataInputStream stream) throws IOException {
            Path path = split.path();
            String file = "file".equals(path.toUri().getScheme()) ? path.getPath() : path.toString();
            FileRecords records = new FileRecords(file, stream, Decoders.openCopy(format.schema), format.lenient);
            if (isBlock(split)) {
                // A line that begins exactly on a border belongs to the block before it.
                records.keepTo(split.offset() == 0 ? 0 : split.offset() + 1, split.offset() + split.length());
            }
            CheckpointedPosition saved = split.getReaderPosition().orElse(null);
            if (saved == null) {
                return records;
            }
            long count = saved.getRecordsAfterOffset();
            if (format.rowCounter != null && saved.getOffset() == CheckpointedPosition.NO_OFFSET && count > 0) {
                records.skipRows(count, Decoders.openCopy(format.rowCounter));
            } else {
                records.skipTo(new FileRecords.Position(count, Math.max(0, saved.getOffset())));
            }
            return records;
        }

        @Override
        public TypeInformation<List<Row>> getProducedType() {
            return Types.LIST(Types.GENERIC(Row.class));
        }
    }
}
