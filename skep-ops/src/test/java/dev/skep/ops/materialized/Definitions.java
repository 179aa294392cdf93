package dev.skep.ops.materialized;

import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Builds the definition of {@code db.t}, which reads {@code db.s}. */
final class Definitions {
    private final boolean continuous;
    private final Duration freshness;
    private String query = "SELECT * FROM db.s";
    private String zone = "UTC";
    private boolean windowed;
    private List<String> others = List.of();
    private Map<String, String> timeFormats = Map.of();

    private Definitions(boolean continuous, Duration freshness) {
        this.continuous = continuous;
        this.freshness = freshness;
    }

    static Definitions continuous() {
        return new Definitions(true, Duration.ofSeconds(10));
    }

    static Definitions every(Duration freshness) {
        return new Definitions(false, freshness);
    }

    Definitions query(String text) {
        query = text;
        return this;
    }

    Definitions zone(String id) {
        zone = id;
        return this;
    }

    Definitions windowed() {
        windowed = true;
        return this;
    }

    Definitions alsoReading(String other) {
        others = List.of(other);
        return this;
    }

    Definitions timeFormats(Map<String, String> byKey) {
        timeFormats = byKey;
        return this;
    }

    MaterializedDefinition build() {
        return new MaterializedDefinition(
                "id",
                new TableName("db", "t"),
                query,
                freshness.toSeconds(),
                continuous,
                false,
                new MaterializedDefinition.Sources(List.of(new TableName("db", "s")), others, List.of(), windowed),
                new MaterializedDefinition.Surroundings(Map.of(Schedule.ZONE, zone), List.of()),
                timeFormats);
    }
}
