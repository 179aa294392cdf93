package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** The partitions of one table, as readers and writers need them. */
public record Partitions(MetastoreConnection metastore, TableName table) {
    /** Keeps each call short enough for heartbeats to get through between them. */
    private static final int PER_CALL = 200;

    private static final Pattern OVER_LIMIT = Pattern.compile("exceeds limit \\(=(\\d{1,9})\\)");

    public List<String> names() {
        try {
            return metastore.repeatable(
                    client -> client.get_partition_names(table.database(), table.table(), (short) -1));
        } catch (TException e) {
            throw MetastoreConnection.refused("list the partitions of " + table, e);
        }
    }

    /** The names that have the given values, of which an empty one matches any. */
    public List<String> names(List<String> values) {
        try {
            return metastore.repeatable(
                    client -> client.get_partition_names_ps(table.database(), table.table(), values, (short) -1));
        } catch (TException e) {
            throw MetastoreConnection.refused("list partitions of " + table, e);
        }
    }

    /** Those of the named partitions that exist, in any order. */
    public List<PartitionDefinition> get(List<String> names) {
        List<PartitionDefinition> found = new ArrayList<>();
        int perCall = PER_CALL;
        for (int from = 0; from < names.size(); ) {
            List<String> some = names.subList(from, Math.min(names.size(), from + perCall));
            try {
                metastore
                        .repeatable(client -> client.get_partitions_by_names(table.database(), table.table(), some))
                        .forEach(partition -> found.add(PartitionDefinition.fromThrift(partition)));
                from += some.size();
            } catch (TException e) {
                perCall = limitIn(e);
                if (perCall < 1 || perCall >= some.size()) {
                    throw MetastoreConnection.refused("describe partitions of " + table, e);
                }
            }
        }
        return found;
    }

    /** The metastore's {@code metastore.limit.partition.request}, if that is why it refused, and otherwise 0. */
    private static int limitIn(TException refusal) {
        Matcher limit = OVER_LIMIT.matcher(String.valueOf(refusal.getMessage()));
        return limit.find() ? Integer.parseInt(limit.group(1)) : 0;
    }

    /** Returns exactly the wanted partitions, given as name and values, and creates those that are missing. */
    public List<PartitionDefinition> getOrCreate(TableDefinition definition, Map<String, List<String>> wanted) {
        List<String> names = List.copyOf(wanted.keySet());
        TException refusal = null;
        // Two rounds of creation, because the first may collide with another writer's.
        for (int round = 0; ; round++) {
            List<PartitionDefinition> found =
                    get(names).stream().filter(isOneOf(wanted)).toList();
            Set<List<String>> present =
                    found.stream().map(PartitionDefinition::values).collect(Collectors.toSet());
            List<List<String>> missing = wanted.values().stream()
                    .filter(values -> !present.contains(values))
                    .toList();
            if (missing.isEmpty()) {
                return found;
            }
            if (round == 2) {
                throw notCreated(missing.get(0), refusal);
            }
            try {
                create(definition, missing, Map.of());
            } catch (TException e) {
                refusal = e;
            }
        }
    }

    private static Predicate<PartitionDefinition> isOneOf(Map<String, List<String>> wanted) {
        Set<List<String>> values = Set.copyOf(wanted.values());
        return partition -> values.contains(partition.values());
    }

    private SkepException notCreated(List<String> values, @Nullable TException refusal) {
        String action = "create the partition " + values + " of " + table;
        return refusal != null
                ? MetastoreConnection.refused(action, refusal)
                : new SkepException(
                        ErrorCode.METASTORE_REFUSED,
                        "the metastore did not " + action,
                        "Its database may take it for one that differs only in case or trailing spaces.");
    }

    /** Adds partitions, given as values and directory, unless they exist. */
    public void add(TableDefinition definition, Map<List<String>, Path> partitions) {
        try {
            create(definition, List.copyOf(partitions.keySet()), partitions);
        } catch (TException e) {
            throw MetastoreConnection.refused("add partitions to " + table, e);
        }
    }

    private void create(TableDefinition definition, List<List<String>> missing, Map<List<String>, Path> locations)
            throws TException {
        for (List<List<String>> some : inCalls(missing)) {
            List<Partition> partitions = new ArrayList<>();
            for (List<String> values : some) {
                partitions.add(PartitionDefinition.of(definition, values, Objects.toString(locations.get(values), null))
                        .thrift());
            }
            AddPartitionsRequest request = new AddPartitionsRequest(table.database(), table.table(), partitions, true);
            request.setNeedResult(false);
            metastore.repeatable(client -> client.add_partitions_req(request));
        }
    }

    static <T> List<List<T>> inCalls(List<T> items) {
        List<List<T>> calls = new ArrayList<>();
        for (int from = 0; from < items.size(); from += PER_CALL) {
            calls.add(items.subList(from, Math.min(items.size(), from + PER_CALL)));
        }
        return calls;
    }
}
