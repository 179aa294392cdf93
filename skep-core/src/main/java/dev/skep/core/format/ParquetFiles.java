package dev.skep.core.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Compression;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.SparkTable;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Parquet files. */
public final class ParquetFiles implements RowFiles {
    /** The table property that names the zone in which timestamps are written. */
    public static final String TIME_ZONE = "skep.parquet.time-zone";

    private static final String COMPRESSION = "parquet.compression";
    private static final List<String> CODECS = List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD");

    private final Storage storage;
    private final HiveTable table;
    private final TypeDescription row;
    private final boolean byPosition;

    ParquetFiles(Storage storage, HiveTable table, FileEncoding encoding) {
        this.storage = storage;
        this.table = table;
        this.row = encoding.row();
        String key = "parquet.column.index.access";
        this.byPosition = !SparkTable.isDataSource(table.parameters())
                && encoding.flag(key, storage.configuration().getBoolean(key, false));
    }

    private ParquetFileReader open(Path file, long offset, long end) throws IOException {
        return ParquetFileReader.open(
                new Source(storage.of(file), file),
                HadoopReadOptions.builder(storage.configuration())
                        .withRange(offset, end)
                        .build());
    }

    @Override
    public RowReader read(Path file, long offset, long length, Set<Integer> columns) throws IOException {
        ParquetFileReader reader = open(file, offset, offset + length);
        try {
            return new Rows(reader, columns);
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    private final class Rows extends RecordMaterializer<List<@Nullable Object>> implements RowReader {
        private final ParquetFileReader reader;
        private final ParquetAssembly.Part root;
        private final MessageColumnIO columnIo;
        private List<@Nullable Object> current =
                ReaderValues.nulls(row.getChildren().size());
        private @Nullable RecordReader<List<@Nullable Object>> records;
        private long left;

        Rows(ParquetFileReader reader, Set<Integer> columns) {
            FileMetaData metadata = reader.getFileMetaData();
            MessageType stored = metadata.getSchema();
            this.reader = reader;
            this.root = new ParquetAssembly(
                            ParquetTimes.toRead(metadata, table.hive(), storage.configuration()), table.hive())
                    .struct(
                            stored,
                            row,
                            i -> columns.contains(i) ? indexIn(stored, i) : -1,
                            fields -> current = fields);
            MessageType requested = (MessageType) root.type();
            reader.setRequestedSchema(requested);
            this.columnIo = new ColumnIOFactory(metadata.getCreatedBy()).getColumnIO(requested, stored);
        }

        private int indexIn(MessageType stored, int column) {
            if (byPosition) {
                return column < stored.getFieldCount() ? column : -1;
            }
            String name = row.getFieldNames().get(column);
            int index = ParquetAssembly.indexByName(stored, name);
            if (index < 0) {
                SparkTable.requireNullWhereMissing(table, name);
            }
            return index;
        }

        @Override
        public @Nullable List<@Nullable Object> next() throws IOException {
            while (records == null || left == 0) {
                PageReadStore group = reader.readNextRowGroup();
                if (group == null) {
                    return null;
                }
                left = group.getRowCount();
                records = columnIo.getRecordReader(group, this);
            }
            left--;
            return records.read();
        }

        @Override
        public List<@Nullable Object> getCurrentRecord() {
            return current;
        }

        @Override
        public GroupConverter getRootConverter() {
            return root.converter().asGroupConverter();
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }

    @Override
    public long estimateRows(Path file, long length) throws IOException {
        try (ParquetFileReader reader = open(file, 0, length)) {
            return reader.getRecordCount();
        }
    }

    @Override
    public void requireWritable() {
        codec();
        times();
    }

    private CompressionCodecName codec() {
        String stated = table.parameters().getOrDefault(COMPRESSION, "SNAPPY");
        String name = stated.toUpperCase(Locale.ROOT);
        if (!CODECS.contains(name)) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_COMPRESSION,
                            "'%s' is not a codec for %s of %s".formatted(stated, COMPRESSION, table.name()))
                    .withAdvice("Choose one of " + String.join(", ", CODECS) + ".");
        }
        Compression.requireReadable(name, table.name(), table.parameters(), table.hive());
        return CompressionCodecName.valueOf(name);
    }

    private ParquetTimes times() {
        ZoneId zone = Optional.ofNullable(table.parameters().get(TIME_ZONE))
                .map(name -> HiveSettings.zone(TIME_ZONE, name))
                .orElseGet(() -> HiveSettings.zoneOfHive(storage.configuration()));
        return ParquetTimes.toWrite(zone, table.hive());
    }

    @Override
    public RowWriter stage(Path file) throws IOException {
        ParquetWriter<List<@Nullable Object>> writer = new Builder(
                        new Target(storage.of(file), file),
                        new ParquetRecords(row, times(), SparkTable.isMadeBySpark(table.parameters())))
                .withConf(storage.configuration())
                .withCompressionCodec(codec())
                .build();
        return new RowWriter() {
            @Override
            public void write(List<@Nullable Object> fields) throws IOException {
                writer.write(fields);
            }

            @Override
            public void close() throws IOException {
                writer.close();
            }
        };
    }

    /** The schema and the zone are the staged files' own, which may be those of an earlier start of the job. */
    @Override
    public void join(List<Path> staged, Path target) throws IOException {
        MessageType schema = ParquetRecords.schemaOf(row);
        Map<String, String> notes = times().notes();
        if (!staged.isEmpty()) {
            try (ParquetFileReader first = open(staged.get(0), 0, Long.MAX_VALUE)) {
                schema = first.getFileMetaData().getSchema();
                notes = first.getFileMetaData().getKeyValueMetaData();
            }
        }
        try (ParquetFileWriter writer = new ParquetFileWriter(
                new Target(storage.of(target), target),
                schema,
                ParquetFileWriter.Mode.CREATE,
                ParquetWriter.DEFAULT_BLOCK_SIZE,
                0,
                null,
                ParquetProperties.builder().build())) {
            writer.start();
            for (Path path : staged) {
                writer.appendFile(new Source(storage.of(path), path));
            }
            writer.end(notes);
        }
    }

    private static final class Builder extends ParquetWriter.Builder<List<@Nullable Object>, Builder> {
        private final ParquetRecords records;

        Builder(OutputFile file, ParquetRecords records) {
            super(file);
            this.records = records;
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        @SuppressWarnings("deprecation") // It is abstract.
        protected WriteSupport<List<@Nullable Object>> getWriteSupport(Configuration configuration) {
            return records;
        }
    }

    /** Parquet's own classes would pick the file system themselves, and not Skep's for local files. */
    private record Source(FileSystem files, Path path) implements InputFile {
        @Override
        public long getLength() throws IOException {
            return files.getFileStatus(path).getLen();
        }

        @Override
        public SeekableInputStream newStream() throws IOException {
            return HadoopStreams.wrap(files.open(path));
        }

        @Override
        public String toString() {
            return path.toString();
        }
    }

    private record Target(FileSystem files, Path path) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockSize) throws IOException {
            return HadoopStreams.wrap(files.create(path, false));
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) throws IOException {
            return HadoopStreams.wrap(files.create(path, true));
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
