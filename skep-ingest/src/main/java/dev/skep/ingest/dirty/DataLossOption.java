package dev.skep.ingest.dirty;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.Map;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** The option by which a job may go on although Kafka or a watched directory has lost records that it has not read. */
public final class DataLossOption {
    public static final String KEY = "scan.fail-on-data-loss";

    private DataLossOption() {}

    public static boolean stopsJob(ObjectIdentifier table, Map<String, String> options) {
        String value = options.getOrDefault(KEY, "true");
        if (!value.matches("(?i)true|false")) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "'%s' of the table %s is '%s'".formatted(KEY, table.getObjectName(), value),
                    "It is 'true' or 'false'.");
        }
        return Boolean.parseBoolean(value);
    }
}
