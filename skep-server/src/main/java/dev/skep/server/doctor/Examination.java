package dev.skep.server.doctor;

import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableName;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.ops.doctor.CleanerProbes;
import dev.skep.ops.doctor.Finding;
import dev.skep.ops.doctor.JobAdvice;
import dev.skep.ops.doctor.LibraryProbes;
import dev.skep.ops.doctor.MetastoreProbes;
import dev.skep.ops.doctor.Probe;
import dev.skep.ops.doctor.SiteProbes;
import dev.skep.ops.doctor.StorageProbes;
import dev.skep.ops.doctor.TableProbes;
import dev.skep.server.check.Checking;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.FlinkOptions;
import dev.skep.sql.config.HiveOptions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.script.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.util.function.FunctionWithException;

/** Decides what the doctor asks. A probe says nothing if what it depends on has failed, since that is reported. */
public final class Examination {
    /** With the JVM's start and end, within 30 s. */
    private static final Duration LIMIT = Duration.ofSeconds(22);

    private static final Duration FOR_ADDRESSES = Duration.ofSeconds(12);
    private static final Duration FOR_TABLES = Duration.ofSeconds(16);

    private final Workspace workspace;
    private final SessionConfig config;
    private final EnvironmentOptions environment;
    private final Instant start = Instant.now();
    private final CompletableFuture<Optional<HiveSettings>> settings = new CompletableFuture<>();
    private final CompletableFuture<List<HiveSettings>> answering = new CompletableFuture<>();

    private volatile boolean unreadable;

    public Examination(Workspace workspace, SessionConfig config) {
        this.workspace = workspace;
        this.config = config;
        this.environment = new EnvironmentOptions(workspace);
    }

    public List<Finding> run(List<String> scripts, Optional<Path> flinkHome, List<String> databases) {
        // Hadoop's own timeouts are minutes long, so nothing waits for the first probes without a limit.
        settings.completeOnTimeout(Optional.empty(), FOR_ADDRESSES.toSeconds(), TimeUnit.SECONDS);
        answering.completeOnTimeout(List.of(), FOR_TABLES.toSeconds(), TimeUnit.SECONDS);
        List<Probe> probes = new ArrayList<>(List.of(
                new Probe("java", "the JDK", LibraryProbes::java),
                new Probe(SiteProbes.CHECK, "the place of hive-site.xml", this::configuration),
                new Probe("metastore", "the metastore or the KDC", this::metastores),
                ofMetastore(
                        "transactions",
                        "the metastore",
                        metastore -> MetastoreProbes.transactions(metastore, System.currentTimeMillis())),
                new Probe("compactor", "the metastore", this::compactor),
                ofMetastore("warehouse", "the warehouse's file system", StorageProbes::warehouse),
                ofMetastore(
                        "partitions",
                        "the tables' file system",
                        metastore -> new TableProbes(metastore, left(FOR_TABLES)).run(databases)),
                new Probe("checkpoints", "the checkpoints' file system", this::checkpoints),
                new Probe("flink", "Flink", this::flink)));
        InstallationProbes installation = new InstallationProbes(workspace);
        probes.add(new Probe("hadoop", "$HADOOP_HOME", installation::hadoop));
        flinkHome.ifPresent(
                home -> probes.add(new Probe("jars", "--flink-home or $FLINK_HOME", () -> installation.flink(home))));
        for (String script : scripts) {
            probes.add(new Probe(
                    "script",
                    script,
                    () -> new ScriptProbes(workspace, config, script)
                            .run(() -> answering.join().stream().findFirst(), () -> left(LIMIT.minusSeconds(1)))));
        }
        Set<String> said = new HashSet<>();
        return Probe.runAll(probes, LIMIT).stream()
                .filter(finding -> said.add(finding.detail()))
                .toList();
    }

    private Duration left(Duration fromStart) {
        return Duration.between(Instant.now(), start.plus(fromStart));
    }

    private Probe ofMetastore(
            String check, String subject, FunctionWithException<MetastoreConnection, List<Finding>, Exception> work) {
        return new Probe(check, subject, () -> {
            if (answering.join().isEmpty()) {
                return List.of();
            }
            try (MetastoreConnection metastore =
                    new MetastoreConnection(answering.join().get(0))) {
                return work.apply(metastore);
            }
        });
    }

    private boolean isEmbeddedAndDown() {
        return environment.hive(config).isEmpty()
                && workspace
                        .services()
                        .addressIfRunning(EmbeddedServices.Kind.METASTORE)
                        .isEmpty();
    }

    private List<Finding> configuration() {
        try {
            config.settings()
                    .forEach((key, value) ->
                            HiveOptions.check(new Step.Setting(key, value), config.dialect(), warning -> {}));
            if (isEmbeddedAndDown()) {
                return List.of(Finding.pass(
                        SiteProbes.CHECK,
                        "the embedded Hive, which starts when it is needed. After 'skep up' it is examined too"));
            }
            HiveSettings read = environment.settings(config);
            settings.complete(Optional.of(read));
            return SiteProbes.of(read, FlinkOptions::inPlaceOf);
        } catch (SkepException e) {
            unreadable = true;
            throw e;
        } finally {
            settings.complete(Optional.empty());
        }
    }

    private List<Finding> metastores() {
        List<HiveSettings> reached = new CopyOnWriteArrayList<>();
        try {
            List<Finding> findings = new ArrayList<>();
            settings.join().ifPresent(all -> {
                findings.addAll(Probe.runAll(
                        List.of(new Probe("kerberos", "the KDC", () -> MetastoreProbes.login(all))), FOR_ADDRESSES));
                if (findings.stream().noneMatch(finding -> finding.status() == Finding.Status.FAIL)) {
                    findings.addAll(Probe.runAll(
                            MetastoreProbes.eachAddress(all).stream()
                                    .map(one -> address(one, reached))
                                    .toList(),
                            left(FOR_TABLES.minusSeconds(1))));
                }
            });
            if (reached.isEmpty()
                    && !isEmbeddedAndDown()
                    && findings.stream().noneMatch(finding -> finding.status() == Finding.Status.FAIL)
                    && !unreadable) {
                findings.add(Finding.warn(
                        "tables",
                        "transactions, the compactor, the warehouse and the tables were not examined",
                        "These checks need a metastore of Hive 3.1 or later that answers in good time."));
            }
            return findings;
        } finally {
            answering.complete(List.copyOf(reached));
        }
    }

    private static Probe address(HiveSettings one, List<HiveSettings> reached) {
        return new Probe("metastore", one.get(HiveSettings.METASTORE_URIS).orElse("the metastore"), () -> {
            Finding finding = MetastoreProbes.address(one);
            // The others would only run out of time on one that is slow, and Hive 2 has no transactions.
            if (finding.status() == Finding.Status.PASS) {
                reached.add(one);
            }
            return List.of(finding);
        });
    }

    private List<Finding> compactor() {
        List<MetastoreConnection> all =
                answering.join().stream().map(MetastoreConnection::new).toList();
        try {
            return all.isEmpty()
                    ? List.of()
                    : Stream.of(MetastoreProbes.compactor(all, System.currentTimeMillis()), CleanerProbes.races(all))
                            .flatMap(List::stream)
                            .toList();
        } finally {
            all.forEach(MetastoreConnection::close);
        }
    }

    private List<Finding> checkpoints() throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (Environment.Jobs jobs : new LinkedHashSet<>(List.of(
                workspace.environment().streaming(), workspace.environment().batch()))) {
            Target target = config.targetOf(jobs);
            String key = CheckpointingOptions.CHECKPOINTS_DIRECTORY.key();
            Optional<String> given = Optional.ofNullable(
                    config.settings().getOrDefault(key, jobs.options().get(key)));
            boolean needed = jobs.equals(workspace.environment().streaming()) || target.isApplication();
            if (needed
                    && !target.isOnThisMachine()
                    && given.filter(place -> !place.startsWith("file:")).isEmpty()) {
                Finding local = Finding.fail(
                        "checkpoints",
                        "checkpoints would go to a local directory, which " + target.name()
                                + " must share with this machine",
                        "Give 'checkpoints' in skep.yaml a place on HDFS or S3.");
                findings.add(given.isPresent() ? local.asWarning() : local);
            } else if (given.isPresent()
                    && (settings.join().isPresent() || environment.hive(config).isEmpty())) {
                findings.addAll(StorageProbes.directory(
                        "checkpoints", settings.join().orElseGet(HiveSettings::empty), given.get()));
            }
        }
        return findings;
    }

    private List<Finding> flink() {
        List<Finding> findings = new ArrayList<>();
        try (Clusters clusters = environment.clusters(config)) {
            for (Target target : new LinkedHashSet<>(List.of(
                    config.targetOf(workspace.environment().streaming()),
                    config.targetOf(workspace.environment().batch())))) {
                if (target.isApplication()) {
                    clusters.requireManager(target);
                }
                findings.add(
                        target.isLocal() || target.isApplication()
                                ? Finding.pass(
                                        "flink", "the target %s is ready to start Flink".formatted(target.name()))
                                : LibraryProbes.flink(
                                        clusters.at(clusters.resolve(target)).version(), target.name()));
            }
        }
        findings.addAll(JobAdvice.of(Checking.freshJobs(workspace, config), this::bucketsOf));
        return findings;
    }

    private int bucketsOf(TableName name) {
        return answering.join().stream()
                .findFirst()
                .flatMap(one -> {
                    try (MetastoreConnection metastore = new MetastoreConnection(one)) {
                        return new Tables(metastore)
                                .find(name)
                                .map(table -> table.storage().bucketCount());
                    }
                })
                .orElse(0);
    }
}
