package dev.skep.core.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Skep reads Avro with Hive's SerDe, which misreads some of what Spark writes. */
final class SparkAvro {
    /** With {@code STORED AS AVRO}, Spark writes with Hive 2's SerDe, in a zone that the files do not name. */
    private static final Pattern MISREAD = Pattern.compile("\\b(timestamp)\\b(?!:)");

    /** Spark's own writer also has another calendar, and other names and layouts for these types. */
    private static final Pattern MISREAD_OF_DATA_SOURCE =
            Pattern.compile("\\b(timestamp|date|decimal|char|varchar|struct)\\b(?!:)");

    private SparkAvro() {}

    static boolean isAvro(TableDefinition table) {
        return String.valueOf(table.storage().serde()).endsWith(".AvroSerDe");
    }

    static void requireReadable(TableDefinition table) {
        boolean dataSource = SparkTable.isDataSource(table.parameters());
        // With a schema among its properties, Hive's SerDe has the names that the files have.
        if (!isAvro(table) || (!dataSource && SerDeColumns.areInAvroSchema(table))) {
            return;
        }
        SparkSchema.of(table.parameters()).ifPresent(schema -> {
            for (int i = 0; i < schema.fields().size() - table.partitionKeys().size(); i++) {
                JsonNode field = schema.fields().get(i);
                Matcher type = (dataSource ? MISREAD_OF_DATA_SOURCE : MISREAD)
                        .matcher(schema.columns().get(i).type());
                Optional<String> obstacle = field.findValuesAsText("name").stream()
                        .filter(name -> !name.equals(name.toLowerCase(Locale.ROOT)))
                        .map(name -> "the capital letters of " + name)
                        .findFirst()
                        .or(() -> type.find() ? Optional.of("the type " + type.group(1)) : Optional.empty());
                if (obstacle.isPresent()) {
                    throw new SkepException(
                                    ErrorCode.UNSUPPORTED_TABLE,
                                    "cannot use %s, an Avro table of Spark's".formatted(table.name()),
                                    "Hive's Avro reader would misread its column %s, because of %s."
                                            .formatted(SparkSchema.nameOf(field), obstacle.get()))
                            .withAdvice(SparkTable.COPY);
                }
            }
        });
    }
}
