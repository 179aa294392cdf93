package dev.skep.flink.compat;

import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.connector.file.table.DefaultPartTimeExtractor;
import org.apache.flink.connector.file.table.PartitionCommitPolicy;
import org.apache.flink.connector.file.table.PartitionCommitPolicyFactory;
import org.jspecify.annotations.Nullable;

/** The parts of Flink's file connector that give its partition options their meaning. */
public final class FileConnector {
    private FileConnector() {}

    /** Reads a date with an optional time, as the default of {@code partition.time-extractor.kind} does. */
    public static LocalDateTime parsePartitionTime(String text) {
        return DefaultPartTimeExtractor.toLocalDateTimeDefault(text);
    }

    /** Makes the policy that {@code sink.partition-commit.policy.class} names. */
    public static PartitionCommitPolicy customPolicy(
            String className, @Nullable List<String> parameters, ClassLoader classes) {
        return new PartitionCommitPolicyFactory(PartitionCommitPolicy.CUSTOM, className, null, parameters)
                .createPolicyChain(classes, () -> null)
                .get(0);
    }
}
