package dev.skep.ops.survey;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.metastore.CompactionEntry;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.ops.history.RecordType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The metastore's compactions that are waiting, running or have failed.
 *
 * @param workerSeen when one of Hive's workers last showed that it is alive
 */
public record CompactionBacklog(
        @JsonProperty("requests") List<Request> requests,
        @JsonProperty("workerSeen") long workerSeen) {
    public static final RecordType<CompactionBacklog> LATEST = new RecordType<>("backlog", CompactionBacklog.class);
    public static final Duration USUAL_LIMIT = Duration.ofHours(2);

    /** An idle worker looks at the queue several times a minute. */
    private static final long WITHOUT_WORKER = Duration.ofMinutes(2).toMillis();

    private static final String FAILED = "failed";
    private static final String UNCLEANED = "ready for cleaning";

    /** The last request of a partition. */
    public record Request(
            @JsonProperty("id") long id,
            @JsonProperty("table") TableName table,
            @JsonProperty("partition") String partition,
            @JsonProperty("major") boolean major,
            @JsonProperty("state") String state,
            @JsonProperty("since") long since,
            @JsonProperty("error") String error) {
        /** Whether only the cleaner has something left to do. */
        public boolean merged() {
            return state.equals(UNCLEANED);
        }

        public String target() {
            return (table + " " + partition).strip();
        }
    }

    /** Hive 3 does not say since when a request waits, so that is when an earlier backlog first had it. */
    public static CompactionBacklog read(MetastoreConnection metastore, Optional<CompactionBacklog> earlier, long now) {
        Map<Long, Long> known = new HashMap<>();
        earlier.ifPresent(last -> last.requests.forEach(request -> known.put(request.id(), request.since())));
        Map<String, Request> last = new TreeMap<>();
        long workerSeen = 0;
        for (CompactionEntry entry : new CompactionQueue(metastore).all()) {
            long since = entry.startedMillis() > 0
                    ? entry.startedMillis()
                    : entry.enqueuedMillis() > 0 ? entry.enqueuedMillis() : known.getOrDefault(entry.id(), now);
            Request request = new Request(
                    entry.id(),
                    entry.tableName(),
                    Objects.requireNonNullElse(entry.partition(), ""),
                    entry.kind() == CompactionKind.MAJOR,
                    entry.state(),
                    since,
                    Objects.requireNonNullElse(entry.error(), ""));
            // Hive's initiator notes that it has given up on a partition, and the failure before that note is still
            // what counts.
            if (!List.of("attempted", "did not initiate").contains(entry.state())) {
                last.merge(request.target(), request, (one, other) -> one.id() > other.id() ? one : other);
            }
            if (!String.valueOf(entry.pool()).startsWith("skep-")) {
                boolean busy = entry.state().equals(CompactionQueue.WORKING) && now - since < USUAL_LIMIT.toMillis();
                workerSeen = Math.max(workerSeen, busy ? now : entry.startedMillis());
            }
        }
        return new CompactionBacklog(
                last.values().stream()
                        .filter(request -> List.of(CompactionQueue.WAITING, CompactionQueue.WORKING, UNCLEANED, FAILED)
                                .contains(request.state()))
                        .filter(request -> !request.table()
                                .database()
                                .equals(metastore.settings().systemDatabase()))
                        .toList(),
                workerSeen);
    }

    public List<Request> of(TableName table) {
        return requests.stream()
                .filter(request -> request.table().equals(table))
                .toList();
    }

    /** What is wrong with the request. Empty if it may still succeed in time. A failure counts for a day. */
    public Optional<String> trouble(Request request, Duration limit, long now) {
        long age = now - request.since();
        String subject = "the compaction of " + request.target();
        if (request.state().equals(FAILED)) {
            return Optional.of(subject + " has failed"
                            + request.error()
                                    .lines()
                                    .findFirst()
                                    .map(line -> ": " + line)
                                    .orElse(""))
                    .filter(any -> age < Duration.ofDays(1).toMillis());
        }
        if (request.state().equals(CompactionQueue.WAITING) && Math.min(age, now - workerSeen) > WITHOUT_WORKER) {
            return Optional.of(
                    "%s has waited for %s, and no worker is taking requests".formatted(subject, Humanize.time(age)));
        }
        String doing = request.state().equals(UNCLEANED)
                ? "waited for the cleaner"
                : request.state().equals(CompactionQueue.WORKING) ? "run" : "waited";
        return Optional.of("%s has %s for %s".formatted(subject, doing, Humanize.time(age)))
                .filter(any -> age > limit.toMillis());
    }
}
