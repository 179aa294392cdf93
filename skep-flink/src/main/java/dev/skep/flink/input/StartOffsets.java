package dev.skep.flink.input;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Where a job first began to read each Kafka source, so that it can begin there again. */
public final class StartOffsets {
    private final Map<String, Map<String, Long>> bySource;

    public StartOffsets(Map<String, Map<String, Long>> known) {
        this.bySource = new TreeMap<>(known);
    }

    public Map<String, Long> of(String source, Supplier<Map<String, Long>> now) {
        return bySource.computeIfAbsent(source, unknown -> now.get());
    }

    /** By source, then by topic and partition. */
    public Map<String, Map<String, Long>> asMap() {
        return new TreeMap<>(bySource);
    }
}
