package dev.skep.sql.config.compat;

import dev.skep.flink.procedure.MergeJob;
import dev.skep.flink.sink.HiveJobOptions;
import dev.skep.flink.source.ReadingOptions;
import dev.skep.jobs.run.TuningOptions;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.client.cli.ClientOptions;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.kubernetes.configuration.KubernetesConfigOptions;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.yarn.configuration.YarnConfigOptions;

/** The options that Flink and Skep's connector declare. Flink has no list of them, and not all of their classes are public. */
public final class DeclaredOptions {
    /** By their keys, the older ones too. */
    public static final Map<String, ConfigOption<?>> BY_KEY = declaredBy(
            BatchExecutionOptions.class,
            CheckpointingOptions.class,
            ClientOptions.class,
            ClusterOptions.class,
            CoreOptions.class,
            DeploymentOptions.class,
            ExecutionConfigOptions.class,
            ExecutionOptions.class,
            HighAvailabilityOptions.class,
            HiveJobOptions.class,
            JobManagerOptions.class,
            KubernetesConfigOptions.class,
            MergeJob.class,
            MetricOptions.class,
            OptimizerConfigOptions.class,
            PipelineOptions.class,
            RestOptions.class,
            RestartStrategyOptions.class,
            RocksDBConfigurableOptions.class,
            RocksDBOptions.class,
            SecurityOptions.class,
            ReadingOptions.class,
            StateBackendOptions.class,
            StateChangelogOptions.class,
            StateRecoveryOptions.class,
            TableConfigOptions.class,
            TaskManagerOptions.class,
            TuningOptions.class,
            YarnConfigOptions.class);

    private DeclaredOptions() {}

    private static Map<String, ConfigOption<?>> declaredBy(Class<?>... holders) {
        Map<String, ConfigOption<?>> options = new HashMap<>();
        for (Class<?> holder : holders) {
            for (Field field : holder.getFields()) {
                if (Modifier.isStatic(field.getModifiers()) && valueOf(field) instanceof ConfigOption<?> option) {
                    options.put(option.key(), option);
                    option.fallbackKeys().forEach(older -> options.putIfAbsent(older.getKey(), option));
                }
            }
        }
        return Map.copyOf(options);
    }

    private static Object valueOf(Field constant) {
        try {
            return constant.get(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
