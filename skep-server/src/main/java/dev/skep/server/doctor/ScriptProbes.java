package dev.skep.server.doctor;

import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.ops.doctor.Finding;
import dev.skep.ops.doctor.JdbcProbes;
import dev.skep.ops.doctor.Probe;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.FlinkOptions;
import dev.skep.sql.config.HiveOptions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.flink.configuration.CoreOptions;

/** A script's settings, and the servers of the tables that it creates or names. */
final class ScriptProbes {
    private static final String CHECK = "script";
    private static final String EMBEDDED = "embedded-kafka";
    private static final String STORED = "flink.";

    private final EnvironmentOptions environment;
    private final String file;
    private final List<Step> steps;
    private final Map<String, String> settings;

    ScriptProbes(Workspace workspace, SessionConfig config, String file) {
        this.environment = new EnvironmentOptions(workspace);
        this.file = file;
        this.steps = new ScriptReader(environment.variables(config, () -> EMBEDDED, "doctor"), config.dialect())
                .read(SourceText.read(workspace.workingDirectory().resolve(file), file));
        this.settings = new HashMap<>(workspace.environment().streaming().options());
        settings.putAll(config.settings());
    }

    /** @param hive waits for a metastore that answers */
    List<Finding> run(Supplier<Optional<HiveSettings>> hive, Supplier<Duration> left) {
        List<Finding> faults = new ArrayList<>();
        List<Probe> servers = new ArrayList<>();
        for (Step step : steps) {
            step.setting().ifPresent(setting -> {
                settings.put(setting.key(), setting.value());
                try {
                    HiveOptions.check(setting, step.dialect(), warning -> {});
                } catch (SkepException e) {
                    faults.add(
                            Finding.fail(CHECK, step.location() + ": " + e.summary(), String.join(" ", e.details())));
                }
            });
            step.options().forEach((key, value) -> {
                FlinkOptions.inPlaceOf(key)
                        .ifPresent(fix ->
                                faults.add(Finding.fail(CHECK, step.location() + ": there is no option " + key, fix)));
                if (key.endsWith("ignore-parse-errors") && Boolean.parseBoolean(value)) {
                    faults.add(Finding.warn(
                            CHECK,
                            step.location() + ": " + key + " drops rows and blanks fields without a trace",
                            "Give 'dead-letter.table' in its place."));
                }
            });
            step.definedName().flatMap(name -> server(name, step.options())).ifPresent(servers::add);
        }
        servers.add(new Probe(
                CHECK,
                "the servers of the catalog's tables",
                () -> Probe.runAll(
                        hive.get().map(this::storedTables).orElse(List.of()),
                        left.get().minusMillis(500))));
        return Stream.concat(
                        Finding.orPass(
                                faults,
                                CHECK,
                                file + " has no invented setting. 'skep run --dry-run' checks its statements")
                                .stream(),
                        Probe.runAll(servers, left.get()).stream())
                .toList();
    }

    private Optional<Probe> server(String table, Map<String, String> options) {
        int parallelism = NumberUtils.toInt(settings.get(CoreOptions.DEFAULT_PARALLELISM.key()), 1);
        return Optional.ofNullable(
                switch (options.getOrDefault("connector", "")) {
                    case "kafka", "upsert-kafka" ->
                        options.containsValue(EMBEDDED)
                                ? null
                                : new Probe(
                                        "kafka",
                                        "the Kafka of " + table,
                                        () -> KafkaProbe.of(table, environment.withSecrets(options)));
                    case "jdbc", "mysql-cdc" ->
                        new Probe(
                                "jdbc",
                                "the database of " + table,
                                () -> JdbcProbes.of(table, environment.withSecrets(options), parallelism));
                    default -> null;
                });
    }

    /** Those whose name and database both occur in the script. */
    private List<Probe> storedTables(HiveSettings hive) {
        Set<String> words =
                steps.stream().flatMap(step -> step.words().stream()).collect(Collectors.toSet());
        Set<String> defined =
                steps.stream().flatMap(step -> step.definedName().stream()).collect(Collectors.toSet());
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            Tables tables = new Tables(metastore);
            return new Databases(metastore)
                    .names().stream()
                            .filter(database -> database.equals("default") || words.contains(database))
                            .flatMap(database -> tables.names(database).stream()
                                    .filter(name -> words.contains(name) && !defined.contains(name))
                                    .map(name -> new TableName(database, name)))
                            .flatMap(name ->
                                    tables
                                            .find(name)
                                            .flatMap(table -> server(name.toString(), optionsOf(table)))
                                            .stream())
                            .toList();
        }
    }

    private static Map<String, String> optionsOf(TableDefinition table) {
        return table.parameters().entrySet().stream()
                .filter(parameter -> parameter.getKey().startsWith(STORED))
                .collect(Collectors.toMap(
                        parameter -> parameter.getKey().substring(STORED.length()), Map.Entry::getValue));
    }
}
