package dev.skep.flink.catalog;

import dev.skep.core.HiveSettings;
import dev.skep.core.compact.Worker;
import dev.skep.flink.runtime.FlinkRelease;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Makes the catalog of {@code 'type'='hive'}. */
public class HiveCatalogFactory implements CatalogFactory {
    /** Before a key of the site files, which it overrides. */
    public static final String SITE = "conf.";

    private static final ConfigOption<String> DEFAULT_DATABASE = text("default-database");
    private static final ConfigOption<String> HIVE_CONF_DIR = text("hive-conf-dir");
    private static final ConfigOption<String> HADOOP_CONF_DIR = text("hadoop-conf-dir");
    private static final ConfigOption<String> HIVE_VERSION = text("hive-version");
    private static final ConfigOption<String> METASTORE = text("metastore");
    private static final ConfigOption<String> SYSTEM_DATABASE = text("system-database");
    private static final ConfigOption<Worker> COMPACTION_WORKER =
            ConfigOptions.key("compaction-worker").enumType(Worker.class).noDefaultValue();
    private static final ConfigOption<Duration> LOCK_CHECK_MAX_SLEEP = duration("flink.hive.lock-check-max-sleep");
    private static final ConfigOption<Duration> LOCK_ACQUIRE_TIMEOUT = duration("flink.hive.lock-acquire-timeout");

    @Override
    public String factoryIdentifier() {
        return "hive";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(
                DEFAULT_DATABASE,
                HIVE_CONF_DIR,
                HADOOP_CONF_DIR,
                HIVE_VERSION,
                METASTORE,
                SYSTEM_DATABASE,
                COMPACTION_WORKER,
                LOCK_CHECK_MAX_SLEEP,
                LOCK_ACQUIRE_TIMEOUT);
    }

    @Override
    public Catalog createCatalog(Context context) {
        // First of all, since the catalog's classes may not even load in another Flink.
        FlinkRelease.requireSupported();
        FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
        helper.validateExcept(SITE);
        return new MetastoreCatalog(
                context.getName(), helper.getOptions().get(DEFAULT_DATABASE), settingsOf(context.getOptions()));
    }

    /** Reads the site files that a catalog's options name, and connects to nothing. */
    public static HiveSettings settingsOf(Map<String, String> given) {
        ReadableConfig options = Configuration.fromMap(given);
        Map<String, String> values =
                new HashMap<>(CatalogSettings.load(options.get(HIVE_CONF_DIR), options.get(HADOOP_CONF_DIR))
                        .values());
        given.forEach((key, value) -> {
            if (key.startsWith(SITE)) {
                values.put(key.substring(SITE.length()), value);
            }
        });
        options.getOptional(METASTORE).ifPresent(uris -> values.put(HiveSettings.METASTORE_URIS, uris));
        options.getOptional(SYSTEM_DATABASE).ifPresent(name -> values.put(HiveSettings.SYSTEM_DATABASE, name));
        options.getOptional(COMPACTION_WORKER).ifPresent(worker -> values.put(Worker.SETTING, worker.name()));
        for (ConfigOption<Duration> lockOption : List.of(LOCK_CHECK_MAX_SLEEP, LOCK_ACQUIRE_TIMEOUT)) {
            // Flink writes "8 min", which Hadoop cannot read.
            options.getOptional(lockOption).ifPresent(time -> values.put(lockOption.key(), time.toMillis() + "ms"));
        }
        return new HiveSettings(values);
    }

    private static ConfigOption<String> text(String key) {
        return ConfigOptions.key(key).stringType().noDefaultValue();
    }

    private static ConfigOption<Duration> duration(String key) {
        return ConfigOptions.key(key).durationType().noDefaultValue();
    }
}
