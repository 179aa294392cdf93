package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.format.ChangeDecoder.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.formats.csv.CsvFormatOptions;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.canal.CanalJsonFormatOptions;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Skep's reader in place of one of Flink's JSON and CSV formats, with the same options, which Flink has validated. */
public final class StrictFormat implements DecodingFormat<DeserializationSchema<RowData>> {
    private static final String DATE_FORMAT = "date-format";
    private static final String HEADER = "header";
    private static final String ON_TABLE_CHANGE = "on-table-change";
    private static final List<String> CHANGELOGS = List.of("debezium-json", "canal-json", "maxwell-json", "ogg-json");
    public static final List<String> NAMES =
            Stream.concat(Stream.of("json", "csv"), CHANGELOGS.stream()).toList();

    private final String name;
    private final String prefix;
    private final Map<String, String> tableOptions;
    private final ReadableConfig options;
    private final DecodingFormat<?> flinks;

    /** The columns that Flink would fail on, further down, if they were NULL. */
    private final List<String> eventTimes;

    private List<String> metadataKeys = List.of();

    private StrictFormat(DynamicTableFactory.Context table, String name, String prefix, DecodingFormat<?> flinks) {
        this.name = name;
        this.prefix = prefix;
        this.flinks = flinks;
        this.tableOptions = table.getCatalogTable().getOptions();
        this.options = Configuration.fromMap(tableOptions.entrySet().stream()
                .filter(option -> option.getKey().startsWith(prefix))
                .collect(Collectors.toMap(option -> option.getKey().substring(prefix.length()), Map.Entry::getValue)));
        boolean batch = table.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        this.eventTimes = table.getCatalogTable().getResolvedSchema().getWatermarkSpecs().stream()
                .filter(watermark -> !batch)
                .map(WatermarkSpec::getRowtimeAttribute)
                .toList();
    }

    /**
     * Empty for any other format, and where the user has asked for Flink's lenient reading.
     *
     * @param part "", "key." or "value."
     * @param flinks gives the format that the connector has made
     */
    public static Optional<StrictFormat> of(
            DynamicTableFactory.Context table, String part, Supplier<DecodingFormat<?>> flinks) {
        Map<String, String> options = table.getCatalogTable().getOptions();
        return nameOf(options, part).map(name -> new StrictFormat(table, name, part + name + ".", flinks.get()));
    }

    private static Optional<String> nameOf(Map<String, String> options, String part) {
        return Optional.ofNullable(options.get(part + "format"))
                .filter(NAMES::contains)
                .filter(name -> !Boolean.parseBoolean(options.get(part + name + ".ignore-parse-errors")));
    }

    /** Whether the option is one that Skep adds to a format. */
    public static boolean isOwnOption(String key) {
        return Stream.of("", "key.", "value.")
                .anyMatch(part ->
                        NAMES.stream().flatMap(name -> ownOptions(part, name)).anyMatch(key::equals));
    }

    /** Flink never sees these options, so it cannot say that one has no effect. */
    public static void refuseUnusedOptions(Map<String, String> options) {
        List<String> used = Stream.of("", "key.", "value.")
                .flatMap(part -> nameOf(options, part).stream().flatMap(name -> ownOptions(part, name)))
                .toList();
        for (String key : options.keySet()) {
            if (isOwnOption(key) && !used.contains(key)) {
                throw new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "'" + key + "' would have no effect on this table",
                        used.isEmpty()
                                ? "It is for the format that it names, without ignore-parse-errors."
                                : "Its formats take " + String.join(", ", used) + ".");
            }
        }
    }

    private static Stream<String> ownOptions(String part, String name) {
        Stream<String> own = name.equals("json")
                ? Stream.of(DATE_FORMAT)
                : Stream.of(DATE_FORMAT, name.equals("csv") ? HEADER : ON_TABLE_CHANGE);
        return own.map(option -> part + name + "." + option);
    }

    private DeserializationSchema<RowData> decoder(RowType type) {
        TimeSyntax times = new TimeSyntax(
                !name.equals("csv")
                        && options.get(JsonFormatOptions.TIMESTAMP_FORMAT).equals("ISO-8601"),
                prefix + DATE_FORMAT,
                tableOptions.get(prefix + DATE_FORMAT));
        return switch (name) {
            case "json" -> new JsonDecoder(type, options.get(JsonFormatOptions.FAIL_ON_MISSING_FIELD), times);
            case "csv" -> {
                CsvSyntax syntax = csv(options);
                String header = prefix + HEADER;
                yield new CsvDecoder(
                        type,
                        syntax,
                        new CsvHeader(header, tableOptions.get(header), type.getFieldNames(), syntax),
                        times);
            }
            default -> {
                Map<String, DataType> types = listReadableMetadata();
                List<RowType.RowField> metadata = metadataKeys.stream()
                        .map(key -> new RowType.RowField(
                                key, Objects.requireNonNull(types.get(key)).getLogicalType()))
                        .toList();
                yield changelog(new Settings(type, metadata, times, prefix + ON_TABLE_CHANGE, skipsTableChanges()));
            }
        };
    }

    private ChangeDecoder changelog(Settings settings) {
        return switch (name) {
            case "debezium-json" -> new DebeziumDecoder(settings);
            case "maxwell-json" -> new MaxwellDecoder(settings);
            case "ogg-json" -> new OggDecoder(settings);
            default ->
                new CanalDecoder(
                        settings,
                        pattern(CanalJsonFormatOptions.DATABASE_INCLUDE),
                        pattern(CanalJsonFormatOptions.TABLE_INCLUDE));
        };
    }

    private @Nullable Pattern pattern(ConfigOption<String> option) {
        return options.getOptional(option).map(Pattern::compile).orElse(null);
    }

    private boolean skipsTableChanges() {
        String value = tableOptions.getOrDefault(prefix + ON_TABLE_CHANGE, "fail");
        if (!value.equalsIgnoreCase("fail") && !value.equalsIgnoreCase("skip")) {
            throw new SkepException(
                            ErrorCode.INVALID_OPTION, "'%s' cannot be '%s'".formatted(prefix + ON_TABLE_CHANGE, value))
                    .withAdvice("Give fail or skip.");
        }
        return value.equalsIgnoreCase("skip");
    }

    /** For a changelog, a decoder that gives each message's rows and looks at none of their values. */
    public @Nullable DeserializationSchema<RowData> rowCounter() {
        TimeSyntax times = new TimeSyntax(false, prefix + DATE_FORMAT, null);
        return CHANGELOGS.contains(name)
                ? changelog(new Settings(new RowType(List.of()), List.of(), times, prefix + ON_TABLE_CHANGE, true))
                : null;
    }

    @SuppressWarnings("deprecation") // Flink reads the delimiter with this very method.
    private static CsvSyntax csv(ReadableConfig options) {
        return new CsvSyntax(
                org.apache.commons.lang3.StringEscapeUtils.unescapeJava(options.get(CsvFormatOptions.FIELD_DELIMITER))
                        .charAt(0),
                options.get(CsvFormatOptions.DISABLE_QUOTE_CHARACTER)
                        ? CsvSyntax.NONE
                        : character(options, CsvFormatOptions.QUOTE_CHARACTER),
                character(options, CsvFormatOptions.ESCAPE_CHARACTER),
                options.get(CsvFormatOptions.ALLOW_COMMENTS),
                options.get(CsvFormatOptions.ARRAY_ELEMENT_DELIMITER),
                options.get(CsvFormatOptions.NULL_LITERAL));
    }

    private static int character(ReadableConfig options, ConfigOption<String> option) {
        String value = options.get(option);
        return value == null ? CsvSyntax.NONE : value.charAt(0);
    }

    @Override
    public DeserializationSchema<RowData> createRuntimeDecoder(DynamicTableSource.Context context, DataType type) {
        return decoder(new RowType(((RowType) type.getLogicalType())
                .getFields().stream()
                        .map(field -> eventTimes.contains(field.getName())
                                ? new RowType.RowField(
                                        field.getName(), field.getType().copy(false))
                                : field)
                        .toList()));
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return flinks.getChangelogMode();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return flinks.listReadableMetadata();
    }

    @Override
    public void applyReadableMetadata(List<String> keys) {
        metadataKeys = List.copyOf(keys);
    }
}
