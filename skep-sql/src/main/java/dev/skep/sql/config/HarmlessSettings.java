package dev.skep.sql.config;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.Step;
import java.util.Set;
import java.util.regex.Pattern;

/** The settings that a read-only session may change. Flink's others can load code, write files or reach other hosts. */
public final class HarmlessSettings {
    private static final Set<String> KEYS = Set.of(
            ScriptReader.DIALECT_KEY,
            HiveOptions.RELEASE,
            "execution.runtime-mode",
            "table.local-time-zone",
            "table.dml-sync",
            "pipeline.name",
            "parallelism.default");

    /** Among Hive's keys and the names of variables. Flink's keys without a dot have a hyphen. */
    private static final Pattern ALSO_FLINKS = Pattern.compile("(?s)(yarn|io)\\..*|[^.:]*-[^.:]*");

    private HarmlessSettings() {}

    /** Whether a client may give the key when it opens such a session. */
    public static boolean allow(String key) {
        return KEYS.contains(key) || key.startsWith("sql-client.") || key.startsWith("table.display.");
    }

    /** The same for a client of Hive's, which also sends Hive's own keys unasked. */
    public static boolean allowOfHiveClient(String key) {
        return allow(new Step.Setting(key, ""), Dialect.HIVE);
    }

    private static boolean allow(Step.Setting setting, Dialect dialect) {
        return allow(setting.key())
                || (HiveOptions.isOnlyForHive(setting, dialect)
                        && !ALSO_FLINKS.matcher(setting.key()).matches());
    }

    /** Whether the step is a SET or a RESET that such a session may run. */
    public static boolean allow(Step step) {
        return (step.statement() instanceof SessionStatement.ResetOption reset && allow(reset.key()))
                || step.setting()
                        .filter(setting -> allow(setting, step.dialect()))
                        .isPresent();
    }
}
