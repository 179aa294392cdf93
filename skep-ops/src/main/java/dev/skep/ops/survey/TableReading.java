package dev.skep.ops.survey;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.history.RecordType;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * A table at one moment, from its metadata and its files' footers.
 *
 * @param parts the newest of its partitions, newest first
 * @param older its other partitions together
 * @param accuracy of the whole table's rows
 * @param lastWrite 0 if it has no files
 * @param written the rows that it has got since its first reading
 * @param sources what it is computed from, if it is materialized
 */
public record TableReading(
        @JsonProperty("name") TableName name,
        @JsonProperty("time") long time,
        @JsonProperty("kind") HiveTable.Kind kind,
        @JsonProperty("partitioned") boolean partitioned,
        @JsonProperty("partitions") int partitions,
        @JsonProperty("parts") List<Part> parts,
        @JsonProperty("older") Older older,
        @JsonProperty("accuracy") Accuracy accuracy,
        @JsonProperty("lastWrite") long lastWrite,
        @JsonProperty("written") long written,
        @JsonProperty("sources") List<String> sources) {
    public static final RecordType<TableReading> LATEST =
            new RecordType<>("tables", TableReading.class, RecordType.USUAL, List.of(TableReading::fromVersion1));
    public static final RecordType<Sample> SAMPLES = new RecordType<>("tables", Sample.class);
    public static final long UNCOUNTED = -1;

    /**
     * A partition, or a table that has none.
     *
     * @param signature changes with its files
     */
    public record Part(
            @JsonProperty("name") String name,
            @JsonProperty("created") long created,
            @JsonProperty("files") int files,
            @JsonProperty("bytes") long bytes,
            @JsonProperty("deltas") int deltas,
            @JsonProperty("rows") long rows,
            @JsonProperty("accuracy") Accuracy accuracy,
            @JsonProperty("lastWriteId") long lastWriteId,
            @JsonProperty("lastWrite") long lastWrite,
            @JsonProperty("signature") String signature) {}

    /**
     * The partitions that are not among the newest, from a sample if they are many.
     *
     * @param time when they were looked at
     */
    public record Older(
            @JsonProperty("time") long time,
            @JsonProperty("partitions") int partitions,
            @JsonProperty("rows") long rows,
            @JsonProperty("files") long files,
            @JsonProperty("bytes") long bytes,
            @JsonProperty("accuracy") Accuracy accuracy) {
        public static final Older NONE = new Older(0, 0, 0, 0, 0, Accuracy.EXACT);
    }

    /** Version 1 knew only the newest partitions, and its counts of lines could be far out. */
    private static void fromVersion1(ObjectNode reading) {
        boolean isAcid = reading.path("kind").asText().equals(HiveTable.Kind.FULL_ACID.name());
        for (JsonNode node : reading.path("parts")) {
            if (node instanceof ObjectNode part) {
                part.put("accuracy", Accuracy.EXACT.name());
                if (!isAcid) {
                    part.put("rows", UNCOUNTED);
                }
            }
        }
        boolean whole =
                reading.path("partitions").asInt() <= reading.path("parts").size();
        reading.put("accuracy", (whole ? Accuracy.EXACT : Accuracy.GUESS).name())
                .putObject("older")
                .put("time", 0)
                .put("partitions", 0)
                .put("rows", 0)
                .put("files", 0)
                .put("bytes", 0)
                .put("accuracy", Accuracy.EXACT.name());
    }

    /** A point of the table's series. */
    public record Sample(
            @JsonProperty("time") long time,
            @JsonProperty("rows") long rows,
            @JsonProperty("files") long files,
            @JsonProperty("bytes") long bytes,
            @JsonProperty("deltas") long deltas,
            @JsonProperty("written") long written) {}

    public Sample sample() {
        boolean counted = parts.stream().allMatch(part -> part.rows() != UNCOUNTED) && older.rows() != UNCOUNTED;
        return new Sample(
                time,
                counted ? sum(Part::rows) + older.rows() : UNCOUNTED,
                sum(Part::files) + older.files(),
                sum(Part::bytes) + older.bytes(),
                parts.stream().mapToInt(Part::deltas).max().orElse(0),
                written);
    }

    private long sum(ToLongFunction<Part> measure) {
        return parts.stream().mapToLong(measure).sum();
    }

    /** A series has both ends of each stretch without change, and a point an hour within it. */
    public void keepIn(HistoryDatabase history) {
        String key = name.toString();
        history.inTransaction(() -> {
            Optional<TableReading> last = history.get(LATEST, key);
            boolean changed = last.filter(before -> before.parts.equals(parts) && before.older.rows() == older.rows())
                    .isEmpty();
            long lastKept = history.series(SAMPLES, key, time).stream()
                    .mapToLong(Sample::time)
                    .max()
                    .orElse(0);
            last.filter(before -> changed && before.time > lastKept)
                    .ifPresent(before -> history.append(SAMPLES, key, before.time, before.sample()));
            if (changed || time - lastKept > Duration.ofHours(1).toMillis()) {
                history.append(SAMPLES, key, time, sample());
            }
            history.put(LATEST, key, this);
        });
    }

    /** The table's series, up to this reading. */
    public List<Sample> series(HistoryDatabase history, long from) {
        return Stream.concat(
                        history.series(SAMPLES, name.toString(), from).stream().filter(sample -> sample.time() < time),
                        Stream.of(sample()))
                .toList();
    }
}
