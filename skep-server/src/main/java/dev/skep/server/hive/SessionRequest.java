package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.sql.config.SessionConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.Strings;

/**
 * What a client asks of a new session.
 *
 * @param settings Hive's {@code hiveconf}, which may hold Flink's options too
 * @param variables Hive's {@code hivevar}
 */
record SessionRequest(Optional<String> database, Map<String, String> settings, Map<String, String> variables) {
    private static final String PROXY_USER = "hive.server2.proxy.user";

    /** JDBC gives each key a prefix. PyHive gives them as its user has. */
    static SessionRequest of(Map<String, String> configuration) {
        Optional<String> database = Optional.empty();
        Map<String, String> settings = new TreeMap<>();
        Map<String, String> variables = new TreeMap<>();
        for (Map.Entry<String, String> entry : configuration.entrySet()) {
            String key = Strings.CS.removeStart(entry.getKey(), "set:");
            if (key.startsWith("use:")) {
                database = Optional.of(entry.getValue()).filter(name -> !name.isEmpty());
            } else if (key.startsWith("hivevar:")) {
                variables.put(Strings.CS.removeStart(key, "hivevar:"), entry.getValue());
            } else {
                settings.put(Strings.CS.removeStart(key, "hiveconf:"), entry.getValue());
            }
        }
        if (settings.containsKey(PROXY_USER)) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            PROXY_USER + " is not supported",
                            "The server acts as one user, and would not keep to the rights of another.")
                    .withAdvice("Turn impersonation off, or connect to HiveServer2.");
        }
        return new SessionRequest(database, settings, variables);
    }

    SessionConfig applyTo(SessionConfig defaults) {
        SessionConfig config = defaults.withDialect(Dialect.HIVE)
                .withMode(SessionConfig.Mode.BATCH)
                .withHiveClient(true);
        Map<String, String> allSettings = new LinkedHashMap<>(config.settings());
        allSettings.putAll(settings);
        Map<String, String> allVariables = new LinkedHashMap<>(variables);
        settings.forEach((key, value) -> allVariables.put("hiveconf:" + key, value));
        return config.withSettings(allSettings).withVariables(allVariables);
    }
}
