package dev.skep.ingest;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.compat.FileInternals;
import dev.skep.ingest.compat.KafkaInternals;
import dev.skep.ingest.dirty.CheckedSource;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import dev.skep.ingest.dirty.CheckedTable;
import dev.skep.ingest.dirty.DeadLetterTable;
import dev.skep.ingest.files.FileTables;
import dev.skep.ingest.files.LineFormat;
import dev.skep.ingest.format.StrictFormat;
import dev.skep.ingest.kafka.KafkaRecords;
import dev.skep.ingest.kafka.compat.KafkaProvider;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/** Makes the source of a Kafka or file table report each record that it cannot read exactly. */
final class CheckedReading {

    private final DynamicTableFactory.Context table;
    private final Map<String, String> options;
    private final String connector;

    CheckedReading(DynamicTableFactory.Context table) {
        this.table = table;
        this.options = table.getCatalogTable().getOptions();
        this.connector = options.getOrDefault("connector", "hive");
    }

    /** Whether the option is Skep's, so that Flink's connector must not see it. */
    static boolean isOwnOption(String key) {
        return key.equals(DeadLetterTable.OPTION) || StrictFormat.isOwnOption(key);
    }

    boolean isPossible() {
        return List.of("kafka", "upsert-kafka").contains(connector)
                || (connector.equals("filesystem") && StrictFormat.NAMES.contains(options.getOrDefault("format", "")));
    }

    /** The option by which the user has asked for bad records to be dropped. */
    Optional<String> lenience() {
        return options.keySet().stream()
                .filter(key -> key.endsWith(".ignore-parse-errors") && Boolean.parseBoolean(options.get(key)))
                .findFirst();
    }

    void refuseUnusableDeadLetters() {
        String name = options.get(DeadLetterTable.OPTION);
        if (name == null) {
            return;
        }
        if (!name.matches("([^.]+\\.(?=.*\\.))?(\\w+\\.)?\\w+")) {
            throw refusal("'" + name + "' is not a table's name. Write it as db.name.");
        }
        if (!isPossible()) {
            throw refusal("It is for Kafka, and for files of json, csv or a JSON changelog format. This table has "
                    + (connector.equals("filesystem")
                            ? "the format " + options.get("format")
                            : "the connector " + connector)
                    + ".");
        }
        if (options.getOrDefault(FileTables.PATH, "").matches("\\w+://[^/]*\\$\\{[^/]*@.*")) {
            throw refusal("Each dead letter would hold the secret in its path. Give the login under hadoop.options.");
        }
        lenience().ifPresent(key -> {
            throw refusal(key + " would drop the records before they got there. Remove one of the two.");
        });
    }

    private SkepException refusal(String reason) {
        return new SkepException(
                ErrorCode.INVALID_OPTION,
                table.getObjectIdentifier().getObjectName() + " cannot have a '" + DeadLetterTable.OPTION + "'",
                reason);
    }

    /** @param source what the connector has just made */
    DynamicTableSource of(ScanTableSource source) {
        StrictFormat.refuseUnusedOptions(options);
        // A digest, since options may hold passwords.
        String extent = UUID.nameUUIDFromBytes(new TreeMap<>(options).toString().getBytes(StandardCharsets.UTF_8))
                .toString();
        Scan scan = new Scan(
                table.getObjectIdentifier(),
                options.get(DeadLetterTable.OPTION),
                extent,
                !source.getChangelogMode().containsOnly(RowKind.INSERT));
        return connector.equals("filesystem") ? files(source, scan) : kafka(source, scan);
    }

    private DynamicTableSource files(ScanTableSource source, Scan scan) {
        Optional<StrictFormat> strict = StrictFormat.of(table, "", () -> FileInternals.lineFormatOf(source));
        if (strict.isEmpty() && !"json".equals(options.get("format"))) {
            return source;
        }
        DecodingFormat<DeserializationSchema<RowData>> line =
                strict.isPresent() ? strict.get() : FileInternals.lineFormatOf(source);
        FileInternals.readWith(source, new DecodingFormat<BulkFormat<RowData, FileSourceSplit>>() {
            @Override
            public BulkFormat<RowData, FileSourceSplit> createRuntimeDecoder(
                    DynamicTableSource.Context context, DataType type) {
                return new LineFormat(
                        line.createRuntimeDecoder(context, type),
                        strict.isEmpty(),
                        strict.map(StrictFormat::rowCounter).orElse(null));
            }

            @Override
            public ChangelogMode getChangelogMode() {
                return line.getChangelogMode();
            }
        });
        // A table without partitions has another kind of provider, and no records.
        return CheckedTable.around(
                source,
                scan,
                (provider, planned) -> provider instanceof SourceProvider files
                        ? SourceProvider.of(
                                new CheckedSource<>(files.createSource(), planned, FileInternals::unwrap, ""))
                        : provider);
    }

    private DynamicTableSource kafka(ScanTableSource source, Scan scan) {
        ChangelogMode changes = source.getChangelogMode();
        StrictFormat.of(
                        table,
                        options.containsKey("format") ? "" : "value.",
                        () -> KafkaInternals.valueFormatOf(source))
                .ifPresent(format -> KafkaInternals.setValueFormat(source, format));
        StrictFormat.of(table, "key.", () -> KafkaInternals.keyFormatOf(source))
                .ifPresent(format -> KafkaInternals.setKeyFormat(source, format));
        boolean changelog = connector.equals("kafka") && !changes.containsOnly(RowKind.INSERT);
        KafkaRecords.Empty empty = lenience().isPresent()
                ? KafkaRecords.Empty.DROPPED
                : changelog ? KafkaRecords.Empty.NO_CHANGE : KafkaRecords.Empty.DIRTY;
        return CheckedTable.around(
                source,
                scan,
                (provider, planned) -> new KafkaProvider((DataStreamScanProvider) provider, planned, options, empty));
    }
}
