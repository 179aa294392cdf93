package dev.skep.sql.config;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.jobs.Target;
import dev.skep.jobs.run.EnvironmentOrigin;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.store.SharedStore;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Variables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.CheckpointingOptions;

/** Reads skep.yaml. Every environment is checked, whichever is chosen. */
public final class ProjectFile {
    public static final String NAME = "skep.yaml";

    private static final Map<String, String> ELSEWHERE = Map.of(
            "execution.runtime-mode", "--mode, or SET it in the script",
            "table.sql-dialect", "--dialect, or SET it in the script",
            "execution.target", "'target'");

    private final Path file;
    private final Yaml root;

    private final String name;

    private ProjectFile(Path file, Optional<String> chosen) {
        this.file = file;
        this.root = Yaml.parse(SourceText.read(file, NAME)).withOnly("default", "environments");
        this.name = choose(chosen);
    }

    /** Empty if the directory has no project. */
    public static Optional<ProjectFile> in(Path directory, Optional<String> environment) {
        Path file = directory.resolve(NAME);
        if (Files.exists(file)) {
            return Optional.of(new ProjectFile(file, environment));
        }
        if (environment.isPresent() || Files.exists(directory.resolve("skep.yml"))) {
            throw new SkepException(ErrorCode.INVALID_CONFIGURATION, "there is no " + NAME + " in " + directory)
                    .withAdvice(
                            "Give the command in the project's directory, and spell the file's name so. 'skep init' starts a project.");
        }
        return Optional.empty();
    }

    private String choose(Optional<String> chosen) {
        Set<String> all = root.get("environments").entries().keySet();
        if (all.isEmpty()) {
            throw root.failure("there is nothing under 'environments'");
        }
        String wanted = chosen.or(root.get("default")::optionalText)
                .or(() -> all.stream().findFirst().filter(only -> all.size() == 1))
                .orElseThrow(() -> root.failure(
                        "there are several environments, and no 'default'",
                        "Choose with --env: " + String.join(", ", all) + "."));
        if (!all.contains(wanted)) {
            throw root.get("environments").failure("there is no environment " + wanted, Yaml.choices(wanted, all));
        }
        return wanted;
    }

    /** Apart from the rest, since checking that loads classes which log to the home. */
    public Optional<Path> home() {
        return root.get("environments").get(name).get("home").optionalText().map(file::resolveSibling);
    }

    public Environment environment() {
        root.get("environments").entries().forEach(this::read);
        return read(name, root.get("environments").get(name));
    }

    private Environment read(String name, Yaml yaml) {
        yaml.withOnly(
                "home",
                "hive",
                "hadoop",
                "kerberos",
                "catalogs",
                "target",
                "checkpoints",
                "runs",
                "flink",
                "streaming",
                "batch",
                "variables",
                "secrets");
        Yaml hive = yaml.get("hive").withOnly("conf-dir", "metastore", "options");
        Yaml hadoop = yaml.get("hadoop").withOnly("conf-dir", "options");
        Yaml kerberos = yaml.get("kerberos").withOnly("principal", "keytab");
        Map<String, String> catalog = new LinkedHashMap<>();
        hive.get("conf-dir").optionalText().ifPresent(directory -> catalog.put("hive-conf-dir", place(directory)));
        hive.get("metastore").optionalText().ifPresent(address -> catalog.put("metastore", address));
        Map<String, String> site = texts(hadoop.get("options"));
        site.putAll(texts(hive.get("options")));
        Stream.of(HiveSettings.METASTORE_URIS, "metastore.thrift.uris")
                .filter(site::containsKey)
                .findFirst()
                .ifPresent(key -> catalog.putIfAbsent("metastore", site.get(key)));
        Environment.Jobs common = jobs(yaml);
        Environment.Jobs streaming = jobs(yaml.get("streaming").withOnly("target", "checkpoints", "flink"))
                .over(common);
        Environment.Jobs batch = jobs(yaml.get("batch").withOnly("target", "checkpoints", "flink"))
                .over(common);
        Map<String, String> variables = variables(yaml.get("variables"));
        Map<String, String> secrets = variables(yaml.get("secrets"));
        secrets.forEach((secret, variable) -> {
            if (variables.containsKey(secret) || !variable.matches("[A-Za-z_]\\w*")) {
                throw yaml.get("secrets")
                        .failure(
                                secret
                                        + " must name a variable of the process, such as DB_PASSWORD, and not be among the variables");
            }
        });
        return new Environment(
                Optional.of(new EnvironmentOrigin(file.toAbsolutePath().toString(), name)),
                catalog,
                hadoop.get("conf-dir").optionalText().map(this::place),
                site,
                kerberos.entries().isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Environment.Keytab(
                                kerberos.get("principal").text(),
                                place(kerberos.get("keytab").text()))),
                catalogs(yaml.get("catalogs")),
                streaming,
                batch,
                sharedRuns(name, yaml.get("runs"), streaming, batch),
                variables,
                secrets);
    }

    private Optional<String> sharedRuns(String name, Yaml given, Environment.Jobs streaming, Environment.Jobs batch) {
        Optional<String> chosen = given.optionalText();
        if (chosen.isPresent()) {
            return chosen.filter(place -> !place.equals("home")).map(place -> StringUtils.stripEnd(uri(place), "/"));
        }
        return streaming
                .checkpoints()
                .or(batch::checkpoints)
                .filter(any -> streaming.isOnCluster() || batch.isOnCluster())
                .map(directory -> StringUtils.stripEnd(directory, "/") + "/skep-runs/" + SharedStore.escape(name));
    }

    private String uri(String directory) {
        return directory.contains(":/") ? directory : "file://" + place(directory);
    }

    private Environment.Jobs jobs(Yaml yaml) {
        Map<String, String> options = texts(yaml.get("flink"));
        yaml.get("flink").options().forEach((key, value) -> {
            if (ELSEWHERE.containsKey(key)) {
                throw value.failure(key + " has no place here", "Give " + ELSEWHERE.get(key) + ".");
            }
            try {
                FlinkOptions.requireKnown(key, value.text());
            } catch (SkepException e) {
                throw value.failure(e.summary(), e.details().toArray(String[]::new));
            }
        });
        yaml.get("checkpoints")
                .optionalText()
                .ifPresent(directory -> options.put(CheckpointingOptions.CHECKPOINTS_DIRECTORY.key(), uri(directory)));
        Optional<String> target = yaml.get("target").optionalText();
        try {
            return new Environment.Jobs(target.map(Target::parse).map(Target::name), options);
        } catch (IllegalArgumentException e) {
            throw yaml.get("target").failure(String.valueOf(e.getMessage()));
        }
    }

    private static Map<String, Map<String, String>> catalogs(Yaml yaml) {
        Map<String, Map<String, String>> catalogs = new LinkedHashMap<>();
        yaml.entries().forEach((name, options) -> {
            if (name.equals(SqlEngine.HIVE_CATALOG)
                    || options.get("type").optionalText().isEmpty()) {
                throw options.failure("a catalog needs a type, and another name than hive");
            }
            catalogs.put(name, texts(options));
        });
        return catalogs;
    }

    private static Map<String, String> variables(Yaml yaml) {
        yaml.options().forEach((name, value) -> {
            if (!Variables.isName(name)) {
                throw value.failure("'" + name + "' cannot be a variable's name");
            }
        });
        return texts(yaml);
    }

    private static Map<String, String> texts(Yaml yaml) {
        Map<String, String> texts = new LinkedHashMap<>();
        yaml.options().forEach((key, value) -> texts.put(key, value.text()));
        return texts;
    }

    /** A relative path starts from the file. */
    private String place(String path) {
        return path.contains(":/")
                ? path
                : file.resolveSibling(path).toAbsolutePath().normalize().toString();
    }

    /** The environment in which a materialized table was created, as skep.yaml has it now. */
    public static Environment environmentOf(MaterializedTableRun.Registration registration) {
        EnvironmentOrigin origin = registration.environment();
        return origin == null ? Environment.NONE : environmentOf(origin);
    }

    public static Environment environmentOf(EnvironmentOrigin origin) {
        return new ProjectFile(Path.of(origin.file()), Optional.of(origin.name())).environment();
    }
}
