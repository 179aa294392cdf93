package dev.skep.flink.catalog;

import dev.skep.core.table.StorageDefinition;
import java.util.Arrays;
import java.util.Optional;

/** The names after STORED AS, and the classes that Hive records for each. */
enum FileFormat {
    ORC("ql.io.orc.OrcSerde", "hive.ql.io.orc.OrcInputFormat", "ql.io.orc.OrcOutputFormat"),
    PARQUET(
            "ql.io.parquet.serde.ParquetHiveSerDe",
            "hive.ql.io.parquet.MapredParquetInputFormat",
            "ql.io.parquet.MapredParquetOutputFormat"),
    TEXTFILE("serde2.lazy.LazySimpleSerDe", "mapred.TextInputFormat", "ql.io.HiveIgnoreKeyTextOutputFormat"),
    JSONFILE("serde2.JsonSerDe", "mapred.TextInputFormat", "ql.io.HiveIgnoreKeyTextOutputFormat"),
    SEQUENCEFILE("serde2.lazy.LazySimpleSerDe", "mapred.SequenceFileInputFormat", "ql.io.HiveSequenceFileOutputFormat"),
    RCFILE("serde2.columnar.LazyBinaryColumnarSerDe", "hive.ql.io.RCFileInputFormat", "ql.io.RCFileOutputFormat"),
    AVRO("serde2.avro.AvroSerDe", "hive.ql.io.avro.AvroContainerInputFormat", "ql.io.avro.AvroContainerOutputFormat");

    private final String serde;
    private final String input;
    private final String output;

    // The names are put together at run time so that relocating the jar cannot rewrite them.
    FileFormat(String serde, String input, String output) {
        String hadoop = String.join(".", "org", "apache", "hadoop");
        this.serde = hadoop + ".hive." + serde;
        this.input = hadoop + "." + input;
        this.output = hadoop + ".hive." + output;
    }

    /** Hive also takes ORCFILE, PARQUETFILE and AVROFILE. */
    static Optional<FileFormat> named(String name) {
        return Arrays.stream(values())
                .filter(format -> format.name().equalsIgnoreCase(name) || (format + "FILE").equalsIgnoreCase(name))
                .findFirst();
    }

    static Optional<FileFormat> of(StorageDefinition storage) {
        return Arrays.stream(values())
                .filter(format -> format.input.equals(storage.inputFormat())
                        && format.output.equals(storage.outputFormat())
                        && format.serde.equals(storage.serde()))
                .findFirst();
    }

    /** Storage in this format, with no columns or buckets yet. */
    StorageDefinition newStorage() {
        StorageDefinition storage = StorageDefinition.ofFormat(serde, input, output);
        storage.serdeParameters().put("serialization.format", "1");
        storage.setNotSkewed();
        return storage;
    }
}
