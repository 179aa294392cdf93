package dev.skep.ingest.files;

import dev.skep.ingest.dirty.CheckedTable;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;

/**
 * A source of files that have moved since its job first saved its state. The state names them by their first place
 * for good, so it stays valid however often they move.
 */
public final class MovedFileSource
        implements Source<RowData, FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> {
    private static final long serialVersionUID = 1L;

    private final Source<RowData, FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> files;
    private final String first;
    private final String current;

    MovedFileSource(
            Source<RowData, FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> files,
            String first,
            String current) {
        this.files = files;
        this.first = first;
        this.current = current;
    }

    /** The paths are absolute, and on this machine. */
    public static DynamicTableSource around(
            DynamicTableSource table, ObjectIdentifier name, String first, String current) {
        return CheckedTable.aroundFiles(table, name, files -> new MovedFileSource(files, first, current));
    }

    @Override
    public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer() {
        return new Translating<>(
                files.getSplitSerializer(), split -> move(split, current, first), split -> move(split, first, current));
    }

    @Override
    public SimpleVersionedSerializer<PendingSplitsCheckpoint<FileSourceSplit>> getEnumeratorCheckpointSerializer() {
        return new Translating<>(
                files.getEnumeratorCheckpointSerializer(),
                state -> move(state, current, first),
                state -> move(state, first, current));
    }

    private static PendingSplitsCheckpoint<FileSourceSplit> move(
            PendingSplitsCheckpoint<FileSourceSplit> state, String from, String to) {
        return PendingSplitsCheckpoint.fromCollectionSnapshot(
                state.getSplits().stream().map(split -> move(split, from, to)).toList(),
                state.getAlreadyProcessedPaths().stream()
                        .map(path -> move(path, from, to))
                        .toList());
    }

    private static FileSourceSplit move(FileSourceSplit split, String from, String to) {
        return new FileSourceSplit(
                split.splitId(),
                move(split.path(), from, to),
                split.offset(),
                split.length(),
                split.fileModificationTime(),
                split.fileSize(),
                split.hostnames(),
                split.getReaderPosition().orElse(null));
    }

    private static Path move(Path file, String from, String to) {
        String path = file.getPath();
        return (path + "/").startsWith(from + "/")
                ? new Path(file.toUri().getScheme(), file.toUri().getAuthority(), to + path.substring(from.length()))
                : file;
    }

    private record Translating<T>(SimpleVersionedSerializer<T> form, UnaryOperator<T> saved, UnaryOperator<T> restored)
            implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return form.getVersion();
        }

        @Override
        public byte[] serialize(T value) throws IOException {
            return form.serialize(saved.apply(value));
        }

        @Override
        public T deserialize(int version, byte[] bytes) throws IOException {
            return restored.apply(form.deserialize(version, bytes));
        }
    }

    @Override
    public Boundedness getBoundedness() {
        return files.getBoundedness();
    }

    @Override
    public SourceReader<RowData, FileSourceSplit> createReader(SourceReaderContext context) throws Exception {
        return files.createReader(context);
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> createEnumerator(
            SplitEnumeratorContext<FileSourceSplit> context) throws Exception {
        return files.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> restoreEnumerator(
            SplitEnumeratorContext<FileSourceSplit> context, PendingSplitsCheckpoint<FileSourceSplit> state)
            throws Exception {
        return files.restoreEnumerator(context, state);
    }
}
