package dev.skep.sql.config;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.Login;
import dev.skep.core.SkepException;
import dev.skep.flink.catalog.CatalogSettings;
import dev.skep.flink.catalog.HiveCatalogFactory;
import dev.skep.flink.catalog.PasswordFiles;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.Secrets;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.SharedRuns;
import dev.skep.jobs.store.SharedStore;
import dev.skep.sql.script.Variables;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.core.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/** Turns an environment into the options that the catalog, Hadoop and Flink each take. */
public final class EnvironmentOptions {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}]+)}");
    private static final Pattern OF_THE_METASTORES_CLIENT = Pattern.compile(
            "(hive\\.)?metastore\\.(uris|thrift\\.uris|sasl\\..*|kerberos\\.principal|use\\.SSL|truststore\\..*|thrift\\.(compact|framed)\\..*)");

    private final Workspace workspace;
    private final Set<String> typedPasswords = ConcurrentHashMap.newKeySet();

    public EnvironmentOptions(Workspace workspace) {
        this.workspace = workspace;
    }

    /** Without the environment's secrets, and the passwords of the options that have passed through here. */
    public List<@Nullable Object> hideIn(List<@Nullable Object> row) {
        return Secrets.hideIn(row, typedPasswords);
    }

    /** A secret is read only when something uses it. Other references are Hadoop's own. */
    public Map<String, String> withSecrets(Map<String, String> options) {
        Map<String, String> filled = new LinkedHashMap<>(options);
        filled.replaceAll((key, value) -> {
            String whole = withSecrets(value);
            if (PasswordFiles.isPassword(key, value)) {
                typedPasswords.addAll(Secrets.rememberTyped(whole));
            }
            return whole;
        });
        return filled;
    }

    public String withSecrets(String text) {
        return REFERENCE
                .matcher(text)
                .replaceAll(reference ->
                        Matcher.quoteReplacement(secret(reference.group(1)).orElseGet(reference::group)));
    }

    private Optional<String> secret(String name) {
        return Optional.ofNullable(workspace.environment().secrets().get(name))
                .map(variable -> Secrets.remember(workspace
                        .processVariable(variable)
                        .orElseThrow(() -> new SkepException(
                                        ErrorCode.UNSET_VARIABLE, "the secret " + name + " has no value")
                                .withAdvice("Export " + variable + ", as skep.yaml says."))));
    }

    /** The catalog's options for an existing Hive. Empty for the embedded one. */
    public Map<String, String> hive(SessionConfig config) {
        Map<String, String> catalog = new HashMap<>();
        config.hive().metastore().ifPresent(uri -> catalog.put("metastore", uri));
        Optional<String> directory = config.hive().confDirectory();
        if (catalog.isEmpty() && directory.isEmpty() && !config.hive().ignoresEnvironment()) {
            catalog.putAll(workspace.environment().hive());
            directory = workspace.processVariable("HIVE_CONF_DIR").filter(any -> catalog.isEmpty());
        }
        directory.ifPresent(given -> catalog.put(
                "hive-conf-dir",
                given.contains(":/")
                        ? given
                        : workspace.workingDirectory().resolve(given).toString()));
        return catalog;
    }

    /** For work that only asks about jobs. */
    public Clusters clusters(SessionConfig config) {
        return clusters(hive(config), config);
    }

    /** The same, beside a Hive that is already known. */
    public Clusters clusters(Map<String, String> hive, SessionConfig config) {
        Map<String, String> settings =
                withSecrets(workspace.environment().streaming().options());
        settings.putAll(config.settings());
        return clusters(hive, Configuration.fromMap(settings));
    }

    /** The cluster that streaming jobs go to. */
    public Target targetOfStreams(SessionConfig config, Clusters clusters) {
        return clusters.resolve(config.targetOf(workspace.environment().streaming()));
    }

    public Clusters clusters(Map<String, String> hive, Configuration options) {
        Configuration settings = enter(hive);
        settings.addAll(options);
        return new Clusters(workspace.services(), settings);
    }

    /** All the catalog's options. A cluster has a login of its own, and the embedded Flink takes ours. */
    public Map<String, String> catalog(Map<String, String> hive, Target target) {
        Map<String, String> options = new HashMap<>(
                hive.isEmpty()
                        ? Map.of(
                                "metastore",
                                workspace.services().address(EmbeddedServices.Kind.METASTORE),
                                "compaction-worker",
                                "skep")
                        : hive);
        workspace
                .environment()
                .hadoopDirectory()
                .ifPresent(directory -> options.putIfAbsent("hadoop-conf-dir", directory));
        overrides(target.isLocal()).forEach((key, value) -> options.putIfAbsent(HiveCatalogFactory.SITE + key, value));
        options.put("type", "hive");
        return options;
    }

    /** For this process's own calls. Starts the embedded metastore if that is the one. */
    public HiveSettings settings(SessionConfig config) {
        return HiveCatalogFactory.settingsOf(withSecrets(catalog(hive(config), Target.LOCAL)));
    }

    /** The environment's, with the session's on top. */
    public Variables variables(SessionConfig config, Supplier<String> kafka, String runId) {
        Map<String, String> values = new HashMap<>(workspace.environment().variables());
        values.putAll(config.variables());
        Variables variables =
                new Variables(values, workspace.environment().secrets().keySet(), kafka, runId);
        return config.hiveClient() ? variables.forHiveClient(config.variables().keySet()) : variables;
    }

    private Map<String, String> overrides(boolean withKeytab) {
        Map<String, String> values = withSecrets(workspace.environment().site());
        workspace.environment().keytab().filter(keytab -> withKeytab).ifPresent(keytab -> {
            values.put(Login.PRINCIPAL, keytab.principal());
            values.put(Login.KEYTAB, keytab.file());
        });
        return values;
    }

    /** Reaches no storage, and reads no secret, until a run is asked for. */
    Optional<SharedRuns> sharedRuns() {
        Environment environment = workspace.environment();
        return environment.runs().map(location -> {
            Map<String, String> hive = hive(SessionConfig.of(SessionConfig.Mode.STREAMING));
            return new SharedRuns(
                    new SharedStore(
                            location,
                            () -> new SharedStore.Connection(withSecrets(location), new HiveSettings(logIn(hive)))),
                    environment.origin().orElseThrow(),
                    hive,
                    environment.streaming().checkpoints(),
                    environment.streaming().isOnCluster());
        });
    }

    /** Returns Hadoop's settings. */
    private Map<String, String> logIn(Map<String, String> hive) {
        HiveSettings hadoop = CatalogSettings.load(
                null, workspace.environment().hadoopDirectory().orElse(null));
        for (Map.Entry<String, String> override : overrides(true).entrySet()) {
            hadoop = hadoop.with(override.getKey(), override.getValue());
        }
        // Hive's own files may be on the file system that needs the login.
        Login.ensure(hadoop);
        Map<String, String> values = new HashMap<>(hadoop.values());
        Optional.ofNullable(hive.get("hive-conf-dir"))
                .map(hadoop::withHiveConfDir)
                .ifPresent(all -> all.values().forEach((key, value) -> {
                    if (OF_THE_METASTORES_CLIENT.matcher(key).matches()
                            || key.matches("(fs|dfs|yarn|hadoop|ipc)\\..*")) {
                        values.putIfAbsent(key, value);
                    }
                }));
        Optional.ofNullable(hive.get("metastore")).ifPresent(uris -> values.put(HiveSettings.METASTORE_URIS, uris));
        Login.ensure(new HiveSettings(values));
        return values;
    }

    /**
     * Logs in, and lets this process reach the checkpoints. Returns the options with which Flink's clients, and the
     * clusters that they deploy, do the same.
     */
    private Configuration enter(Map<String, String> hive) {
        Map<String, String> values = logIn(hive);
        values.keySet().removeIf(key -> key.equals(Login.KEYTAB) || key.equals(Login.PRINCIPAL));

        Configuration flink = new Configuration();
        values.forEach((key, value) -> flink.setString("flink.hadoop." + key, value));
        flink.set(CoreOptions.ALLOWED_FALLBACK_FILESYSTEMS, "s3a;oss");
        if (!values.isEmpty()) {
            FileSystem.initialize(flink, null);
        }
        workspace
                .environment()
                .keytab()
                .ifPresent(keytab -> flink.set(SecurityOptions.KERBEROS_LOGIN_PRINCIPAL, keytab.principal())
                        .set(SecurityOptions.KERBEROS_LOGIN_KEYTAB, keytab.file())
                        .set(SecurityOptions.KERBEROS_LOGIN_USETICKETCACHE, false));
        return flink;
    }
}
