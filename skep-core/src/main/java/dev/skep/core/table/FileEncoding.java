package dev.skep.core.table;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.orc.TypeDescription;

/**
 * How the files of one table or partition hold their rows.
 *
 * @param rowType a struct of the columns, in ORC's notation
 * @param properties those of the table, the partition and their SerDes that bear on the format
 */
public record FileEncoding(
        @JsonProperty("format") StorageFormat format,
        @JsonProperty("rowType") String rowType,
        @JsonProperty("properties") Map<String, String> properties)
        implements Serializable {
    public static final String HEADER_LINES = "skip.header.line.count";
    public static final String FOOTER_LINES = "skip.footer.line.count";

    private static final Set<String> OF_LINES = Set.of(HEADER_LINES, FOOTER_LINES, "textinputformat.record.delimiter");

    private static final Map<StorageFormat, Set<String>> RELEVANT = Map.of(
            StorageFormat.ORC,
            Set.of(),
            StorageFormat.PARQUET,
            Set.of("parquet.column.index.access"),
            StorageFormat.TEXT,
            Set.of(
                    "field.delim",
                    "serialization.format",
                    "collection.delim",
                    "colelction.delim",
                    "mapkey.delim",
                    "escape.delim",
                    "serialization.escape.crlf",
                    "serialization.null.format",
                    "serialization.last.column.takes.rest",
                    "serialization.encoding",
                    "hive.serialization.decode.binary.as.base64",
                    "timestamp.formats"),
            StorageFormat.CSV,
            Set.of("separatorChar", "quoteChar", "escapeChar", "serialization.encoding"),
            StorageFormat.JSON,
            Set.of(
                    "timestamp.formats",
                    "json.binary.format",
                    "json.stringify.complex.fields",
                    "text.ignore.extra.fields",
                    "text.null.empty.line"));

    public FileEncoding {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }

    static FileEncoding of(TableDefinition table) {
        TableName name = table.name();
        return of(name, name.toString(), table.storage(), propertiesOf(table));
    }

    /** A partition's own properties come first, and then its table's. */
    public static FileEncoding of(TableDefinition table, PartitionDefinition partition) {
        TableName name = table.name();
        Map<String, String> ofTable = propertiesOf(table);
        Map<String, String> properties = new HashMap<>(ofTable);
        properties.putAll(partition.storage().serdeParameters());
        properties.putAll(partition.parameters());
        // Hive takes these from the table alone.
        properties.keySet().removeAll(OF_LINES);
        OF_LINES.stream().filter(ofTable::containsKey).forEach(key -> properties.put(key, ofTable.get(key)));
        StorageDefinition storage = partition.storage().copy();
        if (StorageFormat.of(storage).equals(Optional.of(StorageFormat.PARQUET))) {
            // Hive looks for the table's columns in the files, and shows as many as the partition has. Spark shows all,
            // and writes an added column into a partition without telling the metastore.
            storage.setColumns(StorageFormat.columnsOf(table.storage()).stream()
                    .limit(
                            SparkTable.isMadeBySpark(table.parameters())
                                    ? Long.MAX_VALUE
                                    : storage.columns().size())
                    .toList());
        } else if (SparkTable.isMadeBySpark(table.parameters())) {
            // Spark reads the added columns of a partition in any other format too.
            List<FieldDefinition> own = storage.columns();
            storage.setColumns(Stream.concat(
                            own.stream(), table.storage().columns().stream().skip(own.size()))
                    .toList());
        }
        if (String.valueOf(storage.serde()).endsWith(".AvroSerDe")) {
            // Avro finds the table's columns in a file by name.
            storage.setColumns(table.storage().columns());
            properties.keySet().removeIf(key -> key.startsWith("avro.schema."));
            properties.putAll(ofTable);
        }
        return of(name, "the partition " + partition.values() + " of " + name, storage, properties);
    }

    static Map<String, String> propertiesOf(TableDefinition table) {
        Map<String, String> properties = new HashMap<>(table.storage().serdeParameters());
        properties.putAll(table.parameters());
        return properties;
    }

    private static FileEncoding of(
            TableName table, String subject, StorageDefinition storage, Map<String, String> all) {
        StorageFormat format = StorageFormat.of(storage)
                .or(() -> ForeignFormats.find()
                        .filter(unused -> storage.columns().size() > 0)
                        .map(unused -> StorageFormat.OTHER))
                .orElseThrow(() -> new SkepException(
                        ErrorCode.UNSUPPORTED_TABLE,
                        "%s is stored with %s and %s".formatted(subject, storage.serde(), storage.inputFormat()),
                        "Skep's formats are ORC, Parquet, delimited text, OpenCSV and JSON.",
                        "In Hive, copy the rows to a table in one of those."));
        Map<String, String> properties = new HashMap<>();
        all.forEach((key, value) -> {
            if (format == StorageFormat.OTHER
                    || RELEVANT.getOrDefault(format, Set.of()).contains(key)
                    || (format.isText() && OF_LINES.contains(key))) {
                // Oracle's databases keep an empty string as NULL.
                properties.put(key, Objects.requireNonNullElse(value, ""));
            }
        });
        if (format == StorageFormat.OTHER) {
            properties.put(ForeignFormats.SERDE, String.valueOf(storage.serde()));
            properties.put(ForeignFormats.INPUT_FORMAT, String.valueOf(storage.inputFormat()));
        }
        return new FileEncoding(
                format,
                Column.struct(Column.allOf(table, StorageFormat.columnsOf(storage)))
                        .toString(),
                properties);
    }

    public TypeDescription row() {
        return TypeDescription.fromString(rowType);
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(properties.get(key));
    }

    public boolean flag(String key, boolean usual) {
        return get(key).map(Boolean::parseBoolean).orElse(usual);
    }

    public int count(String key) {
        try {
            return Math.max(0, Integer.parseInt(properties.getOrDefault(key, "0")));
        } catch (NumberFormatException e) {
            throw new SkepException(
                    ErrorCode.INVALID_TABLE,
                    e,
                    "the table property %s is not a number: '%s'".formatted(key, properties.get(key)));
        }
    }

    /** Whether a reader can start in the middle of a file. */
    public boolean canSplit(String file) {
        return format.isText()
                ? (count(HEADER_LINES) <= 1 && count(FOOTER_LINES) == 0 && !TextCodecs.mayApply(file))
                : format != StorageFormat.OTHER;
    }

    /** Leaves the columns out. */
    public String describe() {
        return properties.isEmpty() ? format.toString() : format + " " + properties;
    }
}
