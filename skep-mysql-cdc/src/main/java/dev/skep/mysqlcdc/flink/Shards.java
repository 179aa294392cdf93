package dev.skep.mysqlcdc.flink;

import static dev.skep.mysqlcdc.SourceException.Code.INVALID_OPTION;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;

/** A pattern can match several tables, now or later, and MySQL keeps a key unique only within one. */
public final class Shards {
    public static final ConfigOption<Boolean> KEYS_ARE_GLOBAL = ConfigOptions.key("scan.keys-are-global")
            .booleanType()
            .defaultValue(false)
            .withDescription("No key is in two of the tables that the names match.");

    private static final Pattern WILDCARD = Pattern.compile("[.*+?|,\\[{]|\\\\[dw]");

    private Shards() {}

    /** The places of the metadata columns that a row's key needs to be unique. Throws if the job does not read one. */
    public static List<Integer> originFields(Map<String, String> options, Declaration declaration) {
        List<Integer> fields = new ArrayList<>();
        if (declaration.key().isEmpty()
                || declaration.appendOnly()
                || Configuration.fromMap(options).get(KEYS_ARE_GLOBAL)) {
            return fields;
        }
        for (String option : List.of("database-name", "table-name")) {
            String names = options.getOrDefault(option, "");
            if (!WILDCARD.matcher(names).find()) {
                continue;
            }
            String metadata = option.replace('-', '_');
            if (!declaration.metadata().contains(metadata)) {
                throw INVALID_OPTION.error(
                        "'%s' = '%s' can match several tables, and two of them can have the same key"
                                .formatted(option, names),
                        "If no key is in two of them, set '%s' = 'true'.".formatted(KEYS_ARE_GLOBAL.key()),
                        "Otherwise declare a column as METADATA FROM '%s' VIRTUAL, and make it a part of the target's key."
                                .formatted(metadata));
            }
            fields.add(declaration.columns().getFieldCount()
                    + declaration.metadata().indexOf(metadata));
        }
        return fields;
    }
}
