package dev.skep.cli;

import dev.skep.hiveql.Dialect;
import dev.skep.sql.config.SessionConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that run SQL. */
final class SessionOptions {

    static final class Hive {
        @Option(
                names = "--hive-conf-dir",
                paramLabel = "DIR",
                description = "An existing Hive, by the directory of its hive-site.xml.")
        @Nullable
        String confDir;

        @Option(
                names = "--metastore",
                paramLabel = "URI",
                description =
                        "An existing Hive, as thrift://host:9083. With neither option: that of skep.yaml or $HIVE_CONF_DIR,"
                                + " else the embedded one.")
        @Nullable
        String metastore;

        SessionConfig.HiveLocation location(boolean ignoresEnvironment) {
            return new SessionConfig.HiveLocation(
                    Optional.ofNullable(confDir), Optional.ofNullable(metastore), ignoresEnvironment);
        }
    }

    @Mixin
    Hive hive = new Hive();

    @Mixin
    TargetOption where = new TargetOption();

    @Option(
            names = "--embedded",
            hidden = true,
            description = "Internal. Looks neither at skep.yaml nor at $HIVE_CONF_DIR.")
    boolean embedded;

    @Option(names = "--mode", paramLabel = "MODE", description = "batch or streaming.")
    SessionConfig.@Nullable Mode mode;

    @Option(names = "--dialect", paramLabel = "DIALECT", description = "flink (default) or hive.")
    Dialect dialect = Dialect.FLINK;

    @Option(names = "--var", paramLabel = "NAME=VALUE", description = "Fills the variable NAME in the SQL.")
    Map<String, String> variables = new LinkedHashMap<>();

    @Option(names = "-D", paramLabel = "KEY=VALUE", description = "Sets a Flink option.")
    Map<String, String> settings = new LinkedHashMap<>();

    /** In batch mode unless told otherwise. */
    SessionConfig config() {
        return config(SessionConfig.Mode.BATCH);
    }

    SessionConfig config(SessionConfig.Mode defaultMode) {
        return new SessionConfig(
                hive.location(embedded),
                Optional.ofNullable(where.target),
                Objects.requireNonNullElse(mode, defaultMode),
                dialect,
                variables,
                settings,
                false,
                false);
    }
}
