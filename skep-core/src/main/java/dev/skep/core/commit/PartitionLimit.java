package dev.skep.core.commit;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.table.TableName;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Refuses a commit that would make more new partitions than Hive allows one statement. */
public final class PartitionLimit {
    public static final String SETTING = "hive.exec.max.dynamic.partitions";
    public static final int DEFAULT = 1000;

    private static final int EXAMPLES = 3;

    private final HiveSettings hive;
    private final TableName table;
    private final int limit;
    private final Set<String> counted = new LinkedHashSet<>();

    /** Listed only once a commit has more partitions than the limit, which few have. */
    private @Nullable Set<String> existing;

    public PartitionLimit(HiveSettings hive, TableName table) {
        this.hive = hive;
        this.table = table;
        this.limit = hive.get(SETTING).map(PartitionLimit::parse).orElse(DEFAULT);
    }

    private static int parse(String text) {
        if (!text.matches("0*[1-9][0-9]{0,9}")) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION, "%s must be a number above 0, not '%s'".formatted(SETTING, text));
        }
        return (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE);
    }

    public void admit(String partition) {
        if ((existing != null && existing.contains(partition)) || !counted.add(partition)) {
            return;
        }
        if (counted.size() > limit && existing == null) {
            try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
                existing = Set.copyOf(new Partitions(metastore, table).names());
            }
            counted.removeAll(existing);
        }
        if (counted.size() > limit) {
            throw new SkepException(
                            ErrorCode.TOO_MANY_PARTITIONS,
                            "one commit would make more than %d new partitions of %s".formatted(limit, table),
                            "None of them was made. They begin with %s."
                                    .formatted(counted.stream().limit(EXAMPLES).collect(Collectors.joining(", "))))
                    .withAdvice(
                            "Check that the query's last columns are the partition columns. If so many are meant, raise "
                                    + SETTING + " with SET or in hive-site.xml.");
        }
    }

    public void beginCommit() {
        counted.clear();
        existing = null;
    }
}
