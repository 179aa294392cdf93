package dev.skep.core.table;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Some partitions of a table, as a user names them: {@code dt=20240520/hr=10}, as SHOW PARTITIONS
 * prints it, or {@code dt='20240520', hr=10}, as in SQL. A key that is left out matches any value.
 */
public record PartitionSpec(Map<Integer, String> valueByKey) {
    private static final Pattern PAIR =
            Pattern.compile("\\s*`?([^=`\\s]+)`?\\s*=\\s*(?:'([^']*)'|\"([^\"]*)\"|([^,/'\"]+))\\s*(?:[,/]|$)");

    public static PartitionSpec parse(HiveTable table, String text) {
        String pairs = text.strip();
        if (pairs.startsWith("(") && pairs.endsWith(")")) {
            pairs = pairs.substring(1, pairs.length() - 1);
        }
        List<String> keys = table.partitionKeys().stream().map(Column::name).toList();
        Map<Integer, String> values = new HashMap<>();
        Matcher pair = PAIR.matcher(pairs);
        for (int at = 0; at < pairs.length(); at = pair.end()) {
            if (!pair.region(at, pairs.length()).lookingAt()) {
                throw invalid(table, text, "Write it like dt=20240520/hr=10, or dt='20240520', hr=10.");
            }
            int key = keys.indexOf(pair.group(1).toLowerCase(Locale.ROOT));
            if (key < 0) {
                throw invalid(
                        table, text, keys.isEmpty() ? "The table has no partitions." : "Its keys are " + keys + ".");
            }
            String value = pair.group(4) != null
                    ? PartitionNames.unescape(pair.group(4).strip())
                    : pair.group(pair.group(2) != null ? 2 : 3);
            if (values.put(key, value) != null) {
                throw invalid(table, text, "It names " + keys.get(key) + " twice.");
            }
        }
        return new PartitionSpec(values);
    }

    public boolean matches(String partitionName) {
        List<String> values = PartitionNames.valuesOf(partitionName);
        return valueByKey.entrySet().stream()
                .allMatch(wanted -> values.get(wanted.getKey()).equals(wanted.getValue()));
    }

    private static SkepException invalid(HiveTable table, String text, String advice) {
        return new SkepException(
                        ErrorCode.INVALID_OPTION, "'%s' does not name partitions of %s".formatted(text, table.name()))
                .withAdvice(advice);
    }
}
