package dev.skep.sql;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Secrets;
import dev.skep.sql.config.HarmlessSettings;
import dev.skep.sql.config.HiveOptions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.Step;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A session's settings as a client of the server sees and changes them. */
record ClientSettings(SqlEngine engine, SessionConfig config) {
    /** By their keys, without secrets. A session that can only read sees those that it may set. */
    Map<String, String> shown(Dialect dialect) {
        Map<String, String> all = new TreeMap<>();
        config.variables().forEach((name, value) -> {
            if (!name.contains(":")) {
                all.put("hivevar:" + name, value);
            }
        });
        all.putAll(engine.settings().toMap());
        all.put(ScriptReader.DIALECT_KEY, dialect == Dialect.HIVE ? "hive" : "default");
        all.keySet().removeIf(key -> config.readOnly() && !HarmlessSettings.allowOfHiveClient(key));
        all.replaceAll((key, value) -> isSecret(key) ? "******" : Secrets.hide(value));
        return all;
    }

    private static boolean isSecret(String key) {
        return key.matches("(?i).*(password|secret|token|credential|jaas|access.?key|api.?key|account.?key).*");
    }

    /** Does the work under these settings, and then puts the session's own back. */
    void during(Map<String, String> overlay, Consumer<String> warn, Runnable work) {
        overlay.forEach((key, value) -> {
            if (key.equals(ScriptReader.DIALECT_KEY)) {
                throw new SkepException(ErrorCode.INVALID_OPTION, key + " cannot be given for one statement")
                        .withAdvice("SET it for the session.");
            }
            if (config.readOnly() && !HarmlessSettings.allowOfHiveClient(key)) {
                throw new SkepException(
                        ErrorCode.UNSUPPORTED_OPERATION, "this session is read-only, and cannot set " + key);
            }
            HiveOptions.check(new Step.Setting(key, value), Dialect.HIVE, warn);
        });
        Map<String, String> own =
                overlay.isEmpty() ? Map.of() : engine.settings().toMap();
        try {
            overlay.forEach(engine::set);
            work.run();
        } finally {
            overlay.keySet()
                    .forEach(key -> Optional.ofNullable(own.get(key))
                            .ifPresentOrElse(value -> engine.set(key, value), () -> engine.reset(key)));
        }
    }
}
