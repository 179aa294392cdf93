package dev.skep.ingest.files;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.flink.runtime.Failures;
import dev.skep.ingest.dirty.CheckedTable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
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
import org.jspecify.annotations.Nullable;

/** Flink's source of a watched path, each of whose looks passes through {@link WatchedFiles}. */
public record WatchedFileSource(
        Source<RowData, FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> files,
        String table,
        String root,
        boolean failOnDataLoss)
        implements Source<RowData, FileSourceSplit, WatchedFileSource.State> {
    record State(PendingSplitsCheckpoint<FileSourceSplit> splits, Map<String, WatchedFiles.Version> taken) {}

    public static DynamicTableSource around(
            DynamicTableSource table, ObjectIdentifier name, String path, boolean failOnDataLoss) {
        return CheckedTable.aroundFiles(
                table,
                name,
                files -> new WatchedFileSource(files, name.getObjectName(), new Path(path).getPath(), failOnDataLoss));
    }

    @Override
    public SplitEnumerator<FileSourceSplit, State> createEnumerator(SplitEnumeratorContext<FileSourceSplit> context)
            throws Exception {
        WatchedFiles watched = new WatchedFiles(table, root, failOnDataLoss, Map.of());
        return new Enumerator(files.createEnumerator(watching(context, watched)), watched);
    }

    @Override
    public SplitEnumerator<FileSourceSplit, State> restoreEnumerator(
            SplitEnumeratorContext<FileSourceSplit> context, State state) throws Exception {
        WatchedFiles watched = new WatchedFiles(table, root, failOnDataLoss, state.taken);
        return new Enumerator(files.restoreEnumerator(watching(context, watched), state.splits), watched);
    }

    /** The connector's only asynchronous call is its look at the path. */
    @SuppressWarnings("unchecked") // Its handler's own type.
    private static SplitEnumeratorContext<FileSourceSplit> watching(
            SplitEnumeratorContext<FileSourceSplit> context, WatchedFiles watched) {
        return (SplitEnumeratorContext<FileSourceSplit>) Proxy.newProxyInstance(
                WatchedFileSource.class.getClassLoader(),
                new Class<?>[] {SplitEnumeratorContext.class},
                (proxy, method, arguments) -> {
                    if (method.getName().equals("callAsync")) {
                        arguments[1] =
                                admitting((BiConsumer<Collection<FileSourceSplit>, Throwable>) arguments[1], watched);
                    }
                    try {
                        return method.invoke(context, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private static BiConsumer<Collection<FileSourceSplit>, Throwable> admitting(
            BiConsumer<Collection<FileSourceSplit>, Throwable> connector, WatchedFiles watched) {
        return (found, failure) -> Failures.run(() ->
                connector.accept(failure == null ? watched.admit(found, System.currentTimeMillis()) : found, failure));
    }

    @Override
    public SimpleVersionedSerializer<State> getEnumeratorCheckpointSerializer() {
        return new Serializer(files.getEnumeratorCheckpointSerializer());
    }

    @Override
    public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer() {
        return files.getSplitSerializer();
    }

    @Override
    public SourceReader<RowData, FileSourceSplit> createReader(SourceReaderContext context) throws Exception {
        return files.createReader(context);
    }

    @Override
    public Boundedness getBoundedness() {
        return files.getBoundedness();
    }

    private record Enumerator(
            SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> own, WatchedFiles watched)
            implements SplitEnumerator<FileSourceSplit, State> {
        @Override
        public State snapshotState(long checkpoint) throws Exception {
            return new State(own.snapshotState(checkpoint), watched.taken());
        }

        @Override
        public void start() {
            own.start();
        }

        @Override
        public void addReader(int subtask) {
            own.addReader(subtask);
        }

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {
            own.handleSplitRequest(subtask, host);
        }

        @Override
        public void addSplitsBack(List<FileSourceSplit> splits, int subtask) {
            own.addSplitsBack(splits, subtask);
        }

        @Override
        public void close() throws IOException {
            own.close();
        }
    }

    /** A lower version is the connector's own form, which has the files' names alone. */
    record Serializer(SimpleVersionedSerializer<PendingSplitsCheckpoint<FileSourceSplit>> own)
            implements SimpleVersionedSerializer<State> {
        private static final StoredForm<Stored> FORM = new StoredForm<>("The state of a watched path", Stored.class, 1);

        @SuppressWarnings("ArrayRecordComponent") // It is never compared.
        record Stored(
                @JsonProperty("splitsVersion") int splitsVersion,
                @JsonProperty("splits") byte[] splits,
                @JsonProperty("taken") Map<String, WatchedFiles.Version> taken) {}

        @Override
        public int getVersion() {
            return 1000;
        }

        @Override
        public byte[] serialize(State state) throws IOException {
            return FORM.write(new Stored(own.getVersion(), own.serialize(state.splits), state.taken));
        }

        @Override
        public State deserialize(int version, byte[] bytes) throws IOException {
            if (version < getVersion()) {
                return new State(own.deserialize(version, bytes), Map.of());
            }
            Stored stored = FORM.read(bytes);
            return new State(own.deserialize(stored.splitsVersion, stored.splits), stored.taken);
        }
    }
}
