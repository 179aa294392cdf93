package dev.skep.core.table;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The file formats that Skep reads and writes, each known by its SerDe and its input format. */
public enum StorageFormat {
    @JsonProperty("ORC")
    ORC("hive.ql.io.orc.OrcSerde", "hive.ql.io.orc.OrcInputFormat"),
    @JsonProperty("PARQUET")
    PARQUET("hive.ql.io.parquet.serde.ParquetHiveSerDe", "hive.ql.io.parquet.MapredParquetInputFormat"),
    @JsonProperty("TEXT")
    TEXT("hive.serde2.lazy.LazySimpleSerDe", "mapred.TextInputFormat"),
    @JsonProperty("CSV")
    CSV("hive.serde2.OpenCSVSerde", "mapred.TextInputFormat"),
    @JsonProperty("JSON")
    JSON("JsonSerDe", "mapred.TextInputFormat"),
    /** Any other, which {@link ForeignFormats} reads. */
    @JsonProperty("OTHER")
    OTHER("", "");

    private static final String HADOOP = String.join(".", "org", "apache", "hadoop", "");
    private static final String HCATALOG = String.join(".", "org", "apache", "hive", "hcatalog", "data", "");

    private final String serde;
    private final String input;

    StorageFormat(String serde, String input) {
        this.serde = serde;
        this.input = input;
    }

    public static Optional<StorageFormat> of(StorageDefinition storage) {
        return Arrays.stream(values())
                .filter(format -> (HADOOP + format.input).equals(storage.inputFormat())
                        && format.serdes().contains(String.valueOf(storage.serde())))
                .findFirst();
    }

    private List<String> serdes() {
        return this == JSON ? List.of(HADOOP + "hive.serde2." + serde, HCATALOG + serde) : List.of(HADOOP + serde);
    }

    /** Whether a file is a list of lines, with no schema of its own. */
    public boolean isText() {
        return this == TEXT || this == CSV || this == JSON;
    }

    /** The columns as Hive gives them to a query. OpenCSV has only strings, whatever the DDL said. */
    public static List<FieldDefinition> columnsOf(StorageDefinition storage) {
        return of(storage).equals(Optional.of(CSV))
                ? storage.columns().stream()
                        .map(field -> new FieldDefinition(field.name(), "string", field.comment()))
                        .toList()
                : storage.columns();
    }
}
