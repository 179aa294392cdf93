package dev.skep.ingest;

import dev.skep.core.table.TableName;
import dev.skep.flink.catalog.PasswordFiles;
import dev.skep.flink.input.Resource;
import dev.skep.flink.input.StartOffsets;
import dev.skep.flink.source.SourceOptions;
import dev.skep.ingest.dirty.DataLossOption;
import dev.skep.ingest.files.FileTables;
import dev.skep.ingest.files.MovedFileSource;
import dev.skep.ingest.files.WatchedFileSource;
import dev.skep.ingest.kafka.EmbeddedBroker;
import dev.skep.ingest.kafka.KafkaCluster;
import dev.skep.ingest.kafka.KafkaTables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.jspecify.annotations.Nullable;

/** Sees the options of each table that a statement uses, and makes them mean what the user expects. */
public final class Connectors {
    /** The options that tell where other connectors' rows come from. */
    private static final List<String> ORIGIN_OPTIONS =
            List.of("table-name", "database-name", "index", "stream.arn", "hostname", "port");

    private static final String TOPIC_PATTERN = "topic-pattern";

    private final UnaryOperator<Map<String, String>> secrets;
    private final FileTables files;
    private final KafkaTables kafka;
    private final Consumer<String> progress;
    private final Set<String> warned = new HashSet<>();
    private final List<Input> inputs = new ArrayList<>();
    private final Set<ObjectIdentifier> named = new LinkedHashSet<>();
    private final Set<Resource> read = new LinkedHashSet<>();
    private final EmbeddedBroker broker;
    private Set<String> savedOrigins = Set.of();

    /** Null between jobs, when tables are only named and need not be reachable. */
    private @Nullable StartOffsets job;

    /**
     * @param localFlink whether jobs run on this machine
     * @param secrets fills them into options. Statements, plans and the metastore hold only their names.
     */
    public Connectors(
            Path workingDirectory,
            boolean localFlink,
            UnaryOperator<Map<String, String>> secrets,
            EmbeddedBroker broker,
            Consumer<String> progress) {
        this.secrets = secrets;
        this.files = new FileTables(workingDirectory, localFlink);
        this.broker = broker;
        this.kafka = new KafkaTables(broker, progress);
        this.progress = progress;
    }

    public Map<String, String> withSecrets(Map<String, String> options) {
        return secrets.apply(options);
    }

    /** The origins are those that the job's saved state has positions in. */
    public void beginJob(StartOffsets startOffsets, Set<String> origins) {
        inputs.clear();
        savedOrigins = origins;
        job = startOffsets;
    }

    public void endJob() {
        job = null;
    }

    /** The tables whose sources some planning asks for. */
    public List<ObjectIdentifier> namedDuring(Runnable planning) {
        named.clear();
        read.clear();
        planning.run();
        return List.copyOf(named);
    }

    /** A stored view is an input too, since another definition gives other rows. */
    public void viewRead(ObjectIdentifier view) {
        resourceOf(view, Map.of()).ifPresent(read::add);
    }

    /** Where the rows of those tables are kept, and the stored views that lead to them. */
    public List<Resource> lastRead() {
        return List.copyOf(read);
    }

    /** Where a table with these options keeps its rows. Empty if they are made up, or thrown away. */
    public static Optional<Resource> resourceOf(ObjectIdentifier table, Map<String, String> options) {
        String alias = options.get(SourceOptions.SOURCE_TABLE.key());
        String connector = alias != null ? "hive" : options.getOrDefault("connector", "hive");
        return Optional.ofNullable(
                switch (connector) {
                    case "datagen", "blackhole", "print" -> null;
                    case "filesystem" ->
                        new Resource(Resource.Kind.FILES, List.of(options.getOrDefault(FileTables.PATH, "")));
                    case "kafka", "upsert-kafka" ->
                        new Resource(
                                Resource.Kind.TOPIC,
                                Stream.concat(table.toList().stream(), Stream.of(topicsIn(options)))
                                        .toList());
                    case "hive" -> {
                        TableName name = alias == null
                                ? new TableName(table.getDatabaseName(), table.getObjectName())
                                : TableName.parse(alias, table.getDatabaseName());
                        yield new Resource(
                                Resource.Kind.HIVE_TABLE,
                                List.of(table.getCatalogName(), name.database(), name.table()));
                    }
                    default -> Resource.other("the " + connector + " table " + table.getObjectName());
                });
    }

    private static String topicsIn(Map<String, String> options) {
        return options.getOrDefault("topic", options.getOrDefault(TOPIC_PATTERN, ""));
    }

    /** Whether a table's 'path' starts from the working directory. */
    public static boolean hasRelativePath(Map<String, String> options) {
        return FileTables.isRelative(options.getOrDefault(FileTables.PATH, ""));
    }

    /** A table's 'path' as this process can open it. Empty if only the cluster can. */
    public Optional<String> reachable(String path) {
        return Optional.ofNullable(withSecrets(Map.of(FileTables.PATH, path)).get(FileTables.PATH))
                .flatMap(files::reachable);
    }

    /** The cluster of a Kafka table, and the end of each of its partitions. */
    public String endsOf(ObjectIdentifier table, Map<String, String> given) {
        Map<String, String> options = forConnector(given);
        String servers = options.getOrDefault(KafkaTables.SERVERS, "");
        broker.startIfAt(servers);
        String pattern = options.get(TOPIC_PATTERN);
        try (KafkaCluster cluster = new KafkaCluster(table, servers, options)) {
            List<String> topics = cluster.topics().stream()
                    .filter(topic -> pattern != null
                            ? topic.matches(pattern)
                            : KafkaTables.topics(options).contains(topic))
                    .toList();
            return cluster.id() + cluster.positions(topics, null);
        }
    }

    /** The tables read since {@link #beginJob}. */
    public List<Input> inputs() {
        return List.copyOf(inputs);
    }

    /** The table's source with Skep's checks. The connector makes it from the options that it is given. */
    public DynamicTableSource source(
            DynamicTableFactory.Context table, Function<Map<String, String>, DynamicTableSource> connector) {
        Map<String, String> options = forConnector(table.getCatalogTable().getOptions());
        named.add(table.getObjectIdentifier());
        resourceOf(table.getObjectIdentifier(), table.getCatalogTable().getOptions())
                .map(resource -> FileTables.asInput(resource, options))
                .ifPresent(read::add);
        StartOffsets startOffsets = job;
        if (startOffsets == null) {
            return connector.apply(options);
        }
        String name = table.getObjectIdentifier().getObjectName();
        CheckedReading checked = new CheckedReading(table);
        checked.refuseUnusableDeadLetters();
        checked.lenience()
                .ifPresent(key -> warn(key + " makes " + name + " drop rows and blank fields without a trace."));
        Optional<FileTables.Move> move =
                "filesystem".equals(options.get("connector")) ? files.moveOf(options, savedOrigins) : Optional.empty();
        boolean failsOnDataLoss = DataLossOption.stopsJob(
                table.getObjectIdentifier(), table.getCatalogTable().getOptions());
        prepareToRead(table.getObjectIdentifier(), options, startOffsets, move, failsOnDataLoss);
        DynamicTableSource source = connector.apply(options);
        DynamicTableSource strict = checked.isPossible() ? checked.of((ScanTableSource) source) : source;
        DynamicTableSource placed = move.map(moved -> MovedFileSource.around(
                        strict,
                        table.getObjectIdentifier(),
                        moved.first().toString(),
                        moved.current().toString()))
                .orElse(strict);
        return FileTables.isWatched(options)
                ? WatchedFileSource.around(
                        placed, table.getObjectIdentifier(), options.getOrDefault(FileTables.PATH, ""), failsOnDataLoss)
                : placed;
    }

    private Map<String, String> forConnector(Map<String, String> given) {
        PasswordFiles.requireFilledIn(given);
        Map<String, String> options = new HashMap<>(withSecrets(given));
        options.keySet().removeIf(key -> CheckedReading.isOwnOption(key) || key.equals(DataLossOption.KEY));
        return options;
    }

    private void prepareToRead(
            ObjectIdentifier table,
            Map<String, String> options,
            StartOffsets startOffsets,
            Optional<FileTables.Move> move,
            boolean failsOnDataLoss) {
        String connector = options.getOrDefault("connector", "hive");
        String origin =
                switch (connector) {
                    case "filesystem" -> files.prepareToRead(table, options, move);
                    case "kafka", "upsert-kafka" ->
                        kafka.prepareToRead(table, options, startOffsets, failsOnDataLoss && savedOrigins.isEmpty());
                    default ->
                        Stream.concat(
                                        Stream.of("the " + connector + " table " + table.asSummaryString()),
                                        ORIGIN_OPTIONS.stream()
                                                .filter(options::containsKey)
                                                .map(options::get))
                                .collect(Collectors.joining(", "));
                };
        boolean generated = connector.equals("datagen");
        inputs.add(new Input(table, origin, generated, generated && options.containsValue("sequence")));
    }

    public Map<String, String> forWriting(ObjectIdentifier table, Map<String, String> given) {
        Map<String, String> options = forConnector(given);
        if (job == null) {
            return options;
        }
        switch (options.getOrDefault("connector", "hive")) {
            case "filesystem" -> files.prepareToWrite(options);
            case "kafka", "upsert-kafka" -> kafka.prepareToWrite(table, options);
            case "print" -> warn(table.getObjectName() + " prints to Flink's log. Use SELECT to see rows here.");
            default -> {}
        }
        return options;
    }

    public void report(String line) {
        progress.accept(line);
    }

    /** Says each thing once. */
    public void warn(String warning) {
        if (warned.add(warning)) {
            progress.accept("warning: " + warning);
        }
    }
}
