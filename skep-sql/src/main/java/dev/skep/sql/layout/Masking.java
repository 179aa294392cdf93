package dev.skep.sql.layout;

import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.flink.catalog.PasswordFiles;
import dev.skep.jobs.Secrets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Takes passwords and secrets out of properties. It comes before any escaping, after which a secret would look different. */
public final class Masking {
    private static final String MASK = "******";

    private Masking() {}

    public static Map<String, String> of(Map<String, String> properties) {
        Map<String, String> masked = new HashMap<>(properties);
        masked.replaceAll(Masking::mask);
        return masked;
    }

    static TableDefinition of(TableDefinition table) {
        TableDefinition masked = table.copy();
        mask(masked.parameters(), masked.storage());
        return masked;
    }

    static PartitionDefinition of(PartitionDefinition partition) {
        PartitionDefinition masked = partition.copy();
        mask(masked.parameters(), masked.storage());
        return masked;
    }

    private static void mask(Map<String, String> parameters, StorageDefinition storage) {
        parameters.replaceAll(Masking::mask);
        storage.serdeParameters().replaceAll(Masking::mask);
    }

    /** A metastore on Oracle gives null for an empty value. */
    private static String mask(String key, String stored) {
        String value = Objects.toString(stored, "");
        return PasswordFiles.isPassword(key, value) ? MASK : Secrets.hide(value);
    }
}
