package dev.skep.server.gateway;

import dev.skep.hiveql.Dialect;
import dev.skep.sql.config.SessionConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The properties with which a client opens a session. Flink's SQL Client sends the whole of its own config.yaml. */
record ClientProperties(Map<String, String> given) {
    /** How the keys begin that describe the client's installation, its login or its cluster, and not a session. */
    private static final List<String> OF_THE_CLIENT = List.of(
            "$internal.",
            "blob.",
            "client.",
            "env.",
            "execution.attached",
            "execution.target",
            "high-availability",
            "historyserver.",
            "io.tmp.dirs",
            "jobmanager.",
            "kubernetes.",
            "metrics.",
            "rest.",
            "security.",
            "sql-gateway.",
            "taskmanager.",
            "web.",
            "yarn.");

    /** The session begins as one of Flink's gateway does, unless a setting names another mode or dialect. */
    SessionConfig applyTo(SessionConfig defaults) {
        Map<String, String> settings = new LinkedHashMap<>(defaults.settings());
        given.forEach((key, value) -> {
            if (OF_THE_CLIENT.stream().noneMatch(key::startsWith)) {
                settings.put(key, value);
            }
        });
        return defaults.withMode(SessionConfig.Mode.STREAMING)
                .withDialect(Dialect.FLINK)
                .withSettings(settings);
    }
}
