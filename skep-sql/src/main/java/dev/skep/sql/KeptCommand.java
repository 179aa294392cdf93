package dev.skep.sql;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Secrets;
import dev.skep.jobs.Target;
import dev.skep.jobs.run.EnvironmentOrigin;
import dev.skep.jobs.run.KeptScript;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.RunRecord;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.script.SourceText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.config.TableConfigOptions;

/** The {@code skep run} that a run has kept, as this process would give it. */
public record KeptCommand(RunDirectory directory, KeptScript kept) {

    private static final String HIVE_CONF_DIR = "HIVE_CONF_DIR";

    /** Fails for a run that has kept none. */
    public static KeptCommand of(RunDirectory directory) {
        return new KeptCommand(directory, new RunNotes(directory).script().orElseThrow(() -> missing(directory)));
    }

    private static SkepException missing(RunDirectory directory) {
        Optional<RunRecord> record = directory.read();
        return record.isEmpty()
                ? new SkepException(ErrorCode.RUN_NOT_FOUND, "there is no run called " + directory.name())
                        .withAdvice("'skep jobs' lists them. Give it the same --home as the run.")
                : new SkepException(
                                ErrorCode.CANNOT_RESUME,
                                "the run " + directory.name() + " has kept no script",
                                "An older Skep has begun it.")
                        .withAdvice(
                                "Give its 'skep run%s' once more, with the same options. That resumes it, and keeps the script."
                                        .formatted(record.get()
                                                .scriptFile()
                                                .map(file -> " " + file)
                                                .orElse("")));
    }

    static KeptScript keep(
            SourceText script,
            RunJournal.Request request,
            Workspace workspace,
            SessionConfig config,
            boolean embedded) {
        Map<String, String> variables = new TreeMap<>(
                config.hive().ignoresEnvironment()
                        ? Map.of()
                        : workspace.environment().variables());
        variables.putAll(config.variables());
        return new KeptScript(
                script.name(),
                script.text(),
                request.file().toAbsolutePath().normalize().toString(),
                request.workingDirectory().toAbsolutePath().normalize().toString(),
                workspace.environment().origin().orElse(null),
                new KeptScript.NamedHive(
                        config.hive().confDirectory().orElse(null),
                        config.hive().metastore().orElse(null),
                        workspace.processVariable(HIVE_CONF_DIR).orElse(null),
                        config.hive().ignoresEnvironment()),
                config.target().map(Target::name).orElse(""),
                config.mode() == SessionConfig.Mode.STREAMING,
                config.dialect() == Dialect.HIVE,
                variables,
                config.settings(),
                ZoneId.systemDefault().getId(),
                embedded);
    }

    /** With the run's environment, directory and Hive, and this process's secrets. */
    public Workspace workspace(Workspace own) {
        Environment environment = environment(own);
        // A job's error can quote one that this process has not needed.
        environment.secrets().values().forEach(name -> own.processVariable(name).ifPresent(Secrets::remember));
        Map<String, String> variables = new HashMap<>(own.processVariables());
        variables.compute(HIVE_CONF_DIR, (name, present) -> kept.hive().processDirectory());
        return new Workspace(
                own.runs(),
                environment,
                Path.of(kept.workingDirectory()),
                variables,
                own.services(),
                own.launchKeeper());
    }

    /** On another machine, and in a project that has moved, skep.yaml is not where it was. */
    private Environment environment(Workspace own) {
        EnvironmentOrigin origin = kept.environment();
        if (origin == null) {
            return Environment.NONE;
        }
        boolean moved = Files.notExists(Path.of(origin.file()))
                && own.environment().name().equals(origin.name());
        return ProjectFile.environmentOf(own.environment()
                .origin()
                .filter(any -> directory.isShared() || moved)
                .orElse(origin));
    }

    /** The options that the command gave, for the workspace that {@link #workspace} has made. */
    public SessionConfig config(Workspace workspace) {
        KeptScript.NamedHive hive = kept.hive();
        return SessionConfig.of(kept.streaming() ? SessionConfig.Mode.STREAMING : SessionConfig.Mode.BATCH)
                .withDialect(kept.hiveDialect() ? Dialect.HIVE : Dialect.FLINK)
                .withHive(new SessionConfig.HiveLocation(
                        Optional.ofNullable(hive.confDirectory()),
                        Optional.ofNullable(hive.metastore()),
                        hive.ignoresEnvironment()))
                .withTarget(Optional.of(kept.target())
                        .filter(name -> !name.isEmpty())
                        .map(Target::new))
                .withVariables(kept.variables())
                .withSettings(settingsIn(hive.ignoresEnvironment() ? Environment.NONE : workspace.environment()));
    }

    /** In this process's own time zone, the same script would give other dates and windows. */
    private Map<String, String> settingsIn(Environment environment) {
        Map<String, String> settings = new LinkedHashMap<>(kept.settings());
        String zone = TableConfigOptions.LOCAL_TIME_ZONE.key();
        String mode =
                settings.getOrDefault(ExecutionOptions.RUNTIME_MODE.key(), kept.streaming() ? "streaming" : "batch");
        if (!kept.zone().equals(ZoneId.systemDefault().getId())
                && !environment.jobs(!mode.equalsIgnoreCase("batch")).options().containsKey(zone)) {
            settings.putIfAbsent(zone, kept.zone());
        }
        return settings;
    }

    SourceText script() {
        return new SourceText(kept.label(), kept.text());
    }

    RunJournal.Request request(Workspace workspace, boolean detach) {
        return new RunJournal.Request(
                workspace.environment().name(),
                Path.of(kept.file()),
                Path.of(kept.workingDirectory()),
                true,
                !kept.variables().isEmpty(),
                RunJournal.StartMode.CHECKED,
                detach);
    }
}
