package dev.skep.ingest.kafka;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Retry;
import dev.skep.flink.runtime.Failures;
import dev.skep.ingest.compat.Decoders;
import dev.skep.ingest.compat.KafkaInternals;
import dev.skep.ingest.dirty.DirtyRecord;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Kafka's records in any format, each of which gives its rows or one {@link DirtyRecord}. */
public final class KafkaRecords implements KafkaRecordDeserializationSchema<RowData> {
    private static final long serialVersionUID = 1L;

    /** Checkpoints wait while a record does, so a longer outage is left to the job's restarts. */
    private static final List<Duration> PAUSES = Stream.of(250, 500, 1000, 2000, 4000, 8000, 15_000)
            .map(Duration::ofMillis)
            .toList();

    private static final Retry WHILE_THE_REGISTRY_IS_DOWN =
            Retry.upTo(PAUSES.size() + 1L, NoSchema.class::isInstance).pausing(number -> PAUSES.get((int) number - 1));

    /** A record could not be read for want of its schema, which is no fault of the record's. */
    private static final class NoSchema extends IOException {
        private static final long serialVersionUID = 1L;

        NoSchema(Exception outage) {
            super(DirtyRecord.reasonOf(outage), outage);
        }
    }

    /** What a record that gives no row is. */
    public enum Empty {
        DIRTY,
        /** A changelog has tombstones and heartbeats. */
        NO_CHANGE,
        /** The user has asked for bad records to be dropped. */
        DROPPED
    }

    private final KafkaRecordDeserializationSchema<RowData> unopened;
    private final Empty empty;
    private transient DeserializationSchema.@Nullable InitializationContext context;
    private transient @Nullable KafkaRecordDeserializationSchema<RowData> opened;

    /** @param connectors the table's own reader of keys, values and metadata */
    public KafkaRecords(KafkaRecordDeserializationSchema<RowData> connectors, Empty empty) {
        this.unopened = connectors;
        this.empty = empty;
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) throws Exception {
        this.context = context;
        opened = Decoders.copy(unopened, context.getUserCodeClassLoader().asClassLoader());
        opened.open(context);
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<RowData> out) throws IOException {
        List<RowData> rows;
        try {
            rows = WHILE_THE_REGISTRY_IS_DOWN.run(number -> rowsOf(record));
        } catch (NoSchema outage) {
            throw Failures.forFlink(
                    new SkepException(
                                    ErrorCode.SOURCE_UNREACHABLE,
                                    Objects.requireNonNull(outage.getCause()),
                                    "the schema registry does not give the schema of " + placeOf(record),
                                    String.valueOf(outage.getMessage()))
                            .withAdvice(
                                    "Check the registry, its URL and its login, and give the command again. No record is lost."));
        }
        rows.forEach(out::collect);
    }

    private List<RowData> rowsOf(ConsumerRecord<byte[], byte[]> record) throws IOException {
        List<RowData> rows = new ArrayList<>(1);
        try {
            Objects.requireNonNull(opened).deserialize(record, Decoders.addingTo(rows));
            if (rows.isEmpty() && (empty == Empty.DIRTY || (empty == Empty.NO_CHANGE && lacksOnlyItsKey(record)))) {
                rows.add(dirty(record, whyEmpty(record)));
            }
            return rows;
        } catch (IOException | RuntimeException e) {
            SkepException stop = ExceptionUtils.throwableOfType(e, SkepException.class);
            if (stop != null) {
                throw Failures.forFlink(at(record, stop));
            }
            forgetTheRecord();
            if (RegistryOutage.explains(e)) {
                throw new NoSchema(e);
            }
            return List.of(dirty(record, DirtyRecord.reasonOf(e)));
        }
    }

    /** The connector gives a row for each pair of a key and a value, and so none for a change without a key. */
    private boolean lacksOnlyItsKey(ConsumerRecord<byte[], byte[]> record) throws IOException {
        if (KafkaInternals.keyDecoderOf(unopened) == null) {
            return false;
        }
        List<RowData> changes = new ArrayList<>();
        KafkaInternals.valueDecoderOf(Objects.requireNonNull(opened))
                .deserialize(record.value(), Decoders.addingTo(changes));
        return !changes.isEmpty();
    }

    private static SkepException at(ConsumerRecord<byte[], byte[]> record, SkepException stop) {
        return new SkepException(
                stop.code(),
                stop.summary(),
                Stream.concat(Stream.of("Where: " + placeOf(record)), stop.details().stream())
                        .toArray(String[]::new));
    }

    /**
     * The connector would join a failed record's key to the next one's value. Avro's decoder would read the rest of its
     * bytes as the next record's, so a format that is not Skep's is opened afresh.
     */
    private void forgetTheRecord() throws IOException {
        KafkaInternals.forgetKeys(Objects.requireNonNull(opened));
        boolean foreign = Stream.of(KafkaInternals.keyDecoderOf(unopened), KafkaInternals.valueDecoderOf(unopened))
                .anyMatch(
                        format -> format != null && !format.getClass().getName().startsWith("dev.skep."));
        if (foreign) {
            try {
                open(Objects.requireNonNull(context));
            } catch (Exception e) {
                throw new IOException(e);
            }
        }
    }

    private String whyEmpty(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            return "it is a tombstone, which has no value";
        }
        return KafkaInternals.keyDecoderOf(unopened) != null && record.key() == null
                ? "it has no key"
                : "it holds no row";
    }

    private static DirtyRecord dirty(ConsumerRecord<byte[], byte[]> record, String reason) {
        return new DirtyRecord(placeOf(record), record.key(), record.value(), reason);
    }

    private static DirtyRecord.InTopic placeOf(ConsumerRecord<byte[], byte[]> record) {
        return new DirtyRecord.InTopic(record.topic(), record.partition(), record.offset());
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
        return unopened.getProducedType();
    }
}
