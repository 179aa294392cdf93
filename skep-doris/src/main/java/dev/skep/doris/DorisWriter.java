package dev.skep.doris;

import dev.skep.doris.compat.JsonRows;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Collects a load in a local file, from which it can be sent more than once. */
final class DorisWriter implements CommittingSinkWriter<RowData, Transactions> {
    /** Doris allows only so many open transactions, so one that waits for a checkpoint takes much. */
    private static final long TRANSACTION_BYTES = 1L << 30;

    private static final RowData KEPT = GenericRowData.of(0);
    private static final RowData DELETED = GenericRowData.of(1);

    /** Deletes by key wait in memory. */
    private static final int MOST_DELETES = 50_000;

    private static final String WHOLE_DELETES = " To have Flink remember each row, and send it with its delete, set "
            + DorisOptions.IGNORE_UPDATE_BEFORE.key() + " to false and start from the beginning.";

    private final DorisDestination destination;
    private final LoadFormat format;

    private final @Nullable KeptLoads kept;
    private final ProjectedRowData key;
    private final SerializationSchema<RowData> keyJson;

    /** The lines of the deletes that go by key, after the other rows. A later row of its key takes one out. */
    private final Map<ByteBuffer, byte[]> deletes = new LinkedHashMap<>();

    private final SerializationSchema<RowData> json;
    private final DorisClient doris;
    private final Path file;
    private final long maxRows;
    private final long maxBytes;
    private final JoinedRowData signed = new JoinedRowData();
    private final List<Transactions.Waiting> transactions = new ArrayList<>();
    private @Nullable KeyDeletes keyDeletes;
    private boolean twoPhases;
    private boolean partialUpdates = true;
    private OutputStream out;
    private long rows;
    private long bytes;

    DorisWriter(DorisSink sink, WriterInitContext context) throws IOException {
        this.destination = sink.destination();
        this.format = sink.format();
        this.keyDeletes = sink.keyDeletes();
        this.kept = sink.checkpoints() == null
                ? null
                : new KeptLoads(new org.apache.flink.core.fs.Path(
                        sink.checkpoints(), context.getJobInfo().getJobId() + "/doris-" + UUID.randomUUID()));
        this.json = JsonRows.open(format.fields(), context);
        List<Integer> places = keyDeletes == null ? List.of() : keyDeletes.key();
        this.key = ProjectedRowData.from(
                places.stream().mapToInt(Integer::intValue).toArray());
        this.keyJson = JsonRows.open(
                new RowType(
                        places.stream().map(format.fields().getFields()::get).toList()),
                context);
        this.twoPhases = destination.commitsInTwoPhases();
        this.doris = new DorisClient(destination);
        this.file = Files.createTempFile("skep-doris-", ".json");
        this.out = new BufferedOutputStream(Files.newOutputStream(file));
        Configuration options = destination.options();
        boolean waits = destination.commitsInTwoPhases();
        this.maxRows = waits ? Long.MAX_VALUE : options.get(DorisOptions.MAX_ROWS);
        this.maxBytes =
                waits ? TRANSACTION_BYTES : options.get(DorisOptions.MAX_BYTES).getBytes();
        if (!waits) {
            loadEvery(options.get(DorisOptions.INTERVAL), context.getProcessingTimeService());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A timer's failure fails the task.
    private void loadEvery(Duration interval, ProcessingTimeService timers) {
        timers.registerTimer(timers.getCurrentProcessingTime() + interval.toMillis(), time -> {
            load();
            loadEvery(interval, timers);
        });
    }

    @Override
    public void write(RowData row, Context context) throws IOException {
        boolean adds = row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER;
        if (!adds && !format.hasSign()) {
            return;
        }
        byte[] line = json.serialize(signed.replace(row, adds ? KEPT : DELETED));
        if (keyDeletes != null && row.getRowKind() == RowKind.DELETE) {
            deletes.put(keyOf(row), line);
            if (deletes.size() >= Math.min(maxRows, MOST_DELETES)) {
                load();
            }
            return;
        }
        if (!deletes.isEmpty()) {
            deletes.remove(keyOf(row));
        }
        out.write(line);
        out.write('\n');
        bytes += line.length + 1;
        // An update's two halves stay in one load, so that no reader misses the row.
        if ((++rows >= maxRows || bytes >= maxBytes) && row.getRowKind() != RowKind.UPDATE_BEFORE) {
            load();
        }
    }

    private ByteBuffer keyOf(RowData row) {
        return ByteBuffer.wrap(keyJson.serialize(key.replaceRow(row)));
    }

    private void load() throws IOException {
        if (rows == 0 && deletes.isEmpty()) {
            return;
        }
        out.close();
        if (rows > 0) {
            send(format.headers());
        }
        if (keyDeletes != null && !deletes.isEmpty()) {
            try (OutputStream lines = new BufferedOutputStream(Files.newOutputStream(file))) {
                for (byte[] line : deletes.values()) {
                    lines.write(line);
                    lines.write('\n');
                }
            }
            sendDeletes(keyDeletes);
        }
        out = new BufferedOutputStream(Files.newOutputStream(file));
        rows = 0;
        bytes = 0;
        deletes.clear();
    }

    private void sendDeletes(KeyDeletes byKey) throws IOException {
        try {
            send(partialUpdates ? byKey.asPartialUpdate() : byKey.headers());
            keyDeletes = byKey;
        } catch (DorisClient.Refusal refusal) {
            if (!partialUpdates) {
                sendDeletes(withColumnAskedFor(byKey, refusal));
            } else if (refusal.isOfPartialUpdates() || refusal.isOfMissingColumns()) {
                partialUpdates = false;
                sendDeletes(byKey);
            } else {
                throw refusal;
            }
        }
    }

    private KeyDeletes withColumnAskedFor(KeyDeletes byKey, DorisClient.Refusal refusal) throws IOException {
        return format.fields().getFieldNames().stream()
                .filter(field -> refusal.asksFor(field) && !byKey.names(field))
                .findFirst()
                .map(byKey::with)
                .orElseThrow(() ->
                        new IOException(refusal.getMessage() + ". A delete may have only its key." + WHOLE_DELETES));
    }

    private void send(Map<String, String> headers) throws IOException {
        try {
            OptionalLong waiting = doris.load(UUID.randomUUID(), file, headers, twoPhases);
            if (waiting.isPresent()) {
                transactions.add(
                        new Transactions.Waiting(waiting.getAsLong(), kept == null ? null : kept.keep(file), headers));
            }
        } catch (DorisClient.Refusal refusal) {
            if (!twoPhases || !refusal.isOfTwoPhases()) {
                throw refusal;
            }
            if (destination.options().contains(DorisOptions.TWO_PHASES)) {
                throw new IOException(refusal.getMessage() + ". Remove " + DorisOptions.TWO_PHASES.key()
                        + ": the table's key keeps a repeated load from doubling a row.");
            }
            // Doris refuses so only for a table with a unique key, in which a replay leaves the same rows.
            twoPhases = false;
            send(headers);
        }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
        load();
    }

    @Override
    public Collection<Transactions> prepareCommit() {
        List<Transactions.Waiting> waiting = List.copyOf(transactions);
        transactions.clear();
        return waiting.isEmpty() ? List.of() : List.of(new Transactions(waiting));
    }

    @Override
    public void close() throws IOException {
        try (doris) {
            out.close();
        } finally {
            Files.deleteIfExists(file);
        }
    }
}
