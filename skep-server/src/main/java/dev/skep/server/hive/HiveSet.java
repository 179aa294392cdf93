package dev.skep.server.hive;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Quoting;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Strings;

/** The forms of SET that HiveServer2 takes and a script does not. */
sealed interface HiveSet {
    /** Flink's dialect keeps its own SET without a key. */
    static Optional<HiveSet> of(String statement, Dialect dialect) {
        String text = statement.strip();
        if (!Strings.CI.startsWith(text, "set")) {
            return Optional.empty();
        }
        Matcher set = Pattern.compile("(?is)set(?:\\s++([\\w.:-]++))?\\s*+(?:=(.*))?")
                .matcher(Strings.CS.removeEnd(text, ";"));
        if (!set.matches()) {
            return Optional.empty();
        }
        String key = Objects.requireNonNullElse(set.group(1), "");
        if (set.group(2) == null) {
            return key.isEmpty() && dialect != Dialect.HIVE ? Optional.empty() : Optional.of(new Question(key));
        }
        RawValue raw = new RawValue(key, set.group(2).strip());
        return dialect == Dialect.HIVE && !key.isEmpty() && (raw.value().isEmpty() || key.startsWith("airflow."))
                ? Optional.of(raw)
                : Optional.empty();
    }

    /** Asks for one setting, or with no key or {@code -v} for all. */
    record Question(String key) implements HiveSet {
        ReadyResult answer(Map<String, String> settings) {
            ReadyResult result = new ReadyResult("set");
            if (key.isEmpty() || key.equals("-v")) {
                settings.forEach((name, value) -> result.add(name + "=" + value));
            } else {
                String value =
                        settings.getOrDefault(Strings.CS.removeStart(key, "hiveconf:"), settings.get("hivevar:" + key));
                result.add(value == null ? key + " is undefined" : key + "=" + value);
            }
            return result;
        }
    }

    /** A value that is no SQL: an empty one, or one of the labels that Airflow sends, which may hold any character. */
    record RawValue(String key, String value) implements HiveSet {
        String quoted() {
            return "SET '" + key + "' = '"
                    + Quoting.withinString(value, Dialect.HIVE).replace("${", "$${") + "'";
        }
    }
}
