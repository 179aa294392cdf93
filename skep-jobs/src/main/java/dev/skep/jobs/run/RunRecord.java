package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.skep.core.StoredForm;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about a run, as JSON.
 *
 * @param id the value of {@code ${run_id}}
 * @param streamed the writes of all the streaming runs of this name that have finished
 * @param script null if it is not known, or the run is a materialized table's
 */
public record RunRecord(
        @JsonProperty("format") int format,
        @JsonProperty("id") String id,
        @JsonProperty("finished") boolean finished,
        @JsonProperty("entries") List<Entry> entries,
        @JsonProperty("streamed") List<FinishedWrite> streamed,
        @JsonProperty("script") @Nullable ScriptIdentity script) {
    static final int FORMAT = 2;

    /** Whether a job that has not been seen to end was given to the embedded Flink. */
    boolean hasEmbeddedJob() {
        return entries.stream()
                .filter(entry -> entry.state() == Outcome.State.STARTED)
                .flatMap(entry -> entry.lastAttempt().stream())
                .anyMatch(attempt -> attempt.target().isLocal());
    }

    /** @param written when the file was last written, which is all that format 1 tells of the time of its inputs */
    static StoredForm<RunRecord> form(Instant written) {
        return new StoredForm<>("the record of a run", RunRecord.class, FORMAT, run -> fromFormat1(run, written));
    }

    private static void fromFormat1(ObjectNode run, Instant written) {
        Map<String, JsonNode> entries = new HashMap<>();
        for (JsonNode node : run.path("entries")) {
            if (node instanceof ObjectNode entry) {
                entries.put(entry.path("key").asText(), entry);
                entry.putArray("inserts");
                ObjectNode versions = entry.putObject("footprint")
                        .put("statement", entry.path("key").asText())
                        .put("recordedAt", written.toEpochMilli());
                versions.putArray("inputs");
                versions.putArray("targets");
                if (entry.get("execution") instanceof ObjectNode execution) {
                    execution.put("firstTry", 0);
                }
            }
        }
        ArrayNode streamed = run.arrayNode();
        for (JsonNode keys : run.path("streamed")) {
            List<String> writes = new ArrayList<>();
            keys.forEach(key -> writes.add(key.asText()));
            // An unfinished run that holds one of them has been started over, and must be able to end.
            if (run.path("finished").asBoolean() || writes.stream().noneMatch(entries::containsKey)) {
                for (String key : writes) {
                    ObjectNode write = streamed.addObject().put("key", key);
                    write.putArray("inserts");
                    JsonNode entry = entries.get(key);
                    write.set("targets", entry == null ? run.arrayNode() : entry.get("targets"));
                }
            }
        }
        boolean wasStreaming = entries.values().stream()
                .anyMatch(entry -> entry.path("execution").path("streamingMode").asBoolean());
        for (JsonNode entry : run.path("entries")) {
            // A LOAD DATA was recorded as a call. The key of any other call matches no step that adds rows.
            if (wasStreaming
                    && run.path("finished").asBoolean()
                    && entry.path("summary").asText().startsWith("CALL")) {
                ObjectNode load =
                        streamed.addObject().put("key", entry.path("key").asText());
                load.putArray("inserts");
                load.putArray("targets");
            }
        }
        run.put("format", 2).putNull("script").set("streamed", streamed);
    }

    /** Where the script was, if that is known. */
    public Optional<String> scriptFile() {
        return Optional.ofNullable(script).map(ScriptIdentity::file);
    }

    /**
     * A statement that has been begun. Those that only change the session have no entry.
     *
     * @param inserts its {@link ScriptStep#insertKeys}
     */
    @JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
    public record Entry(
            @JsonProperty("key") String key,
            @JsonProperty("kind") ScriptStep.Kind kind,
            @JsonProperty("summary") String summary,
            @JsonProperty("targets") Set<String> targets,
            @JsonProperty("state") Outcome.State state,
            @JsonProperty("execution") @Nullable Execution execution,
            @JsonProperty("inserts") Set<String> inserts,
            @JsonProperty("footprint") ResourceVersions resourceVersions) {

        static Entry of(
                ScriptStep step,
                Outcome.State state,
                @Nullable Execution execution,
                ResourceVersions resourceVersions) {
            return new Entry(
                    step.key(),
                    step.kind(),
                    step.summary(),
                    step.targets(),
                    state,
                    execution,
                    step.insertKeys(),
                    resourceVersions);
        }

        Entry with(ResourceVersions newer) {
            return new Entry(key, kind, summary, targets, state, execution, inserts, newer);
        }

        Entry withInserts(Set<String> keys) {
            return new Entry(key, kind, summary, targets, state, execution, keys, resourceVersions);
        }

        /** Whether it is a write or a LOAD DATA. */
        boolean holdsRows() {
            return kind == ScriptStep.Kind.WRITE
                    || (kind == ScriptStep.Kind.CHANGE
                            && !resourceVersions.inputs().isEmpty());
        }

        /** Whether it has a job that would run until it is stopped. */
        public boolean isEndless() {
            return !finished() && execution != null && !execution.attempt().bounded();
        }

        Entry with(Outcome outcome) {
            return new Entry(
                    key,
                    kind,
                    summary,
                    targets,
                    outcome.state(),
                    execution == null || outcome.savepoint() == null
                            ? execution
                            : execution.withSavedState(outcome.savepoint()),
                    inserts,
                    resourceVersions);
        }

        public boolean finished() {
            return state == Outcome.State.FINISHED;
        }

        public Optional<Attempt> lastAttempt() {
            return Optional.ofNullable(execution).map(Execution::attempt);
        }
    }

    /**
     * A write, over all the tries that it takes.
     *
     * @param token tells the sink that a retry is the same write
     * @param firstTry when it began, in milliseconds since the epoch, or 0 if that is not known
     * @param savedState the checkpoint or savepoint to go on from, unless the last attempt took a newer one
     */
    record Execution(
            @JsonProperty("token") String token,
            @JsonProperty("firstTry") long firstTry,
            @JsonProperty("streamingMode") boolean streamingMode,
            @JsonProperty("startOffsets") Map<String, Map<String, Long>> startOffsets,
            @JsonProperty("snapshot") @Nullable String savedState,
            @JsonProperty("attempt") Attempt attempt) {

        Execution withSavedState(String newer) {
            return new Execution(token, firstTry, streamingMode, startOffsets, newer, attempt);
        }

        Optional<SavedState> newestSavedState() {
            return SavedState.newest(attempt.stateDirectories(), Optional.ofNullable(savedState));
        }
    }
}
