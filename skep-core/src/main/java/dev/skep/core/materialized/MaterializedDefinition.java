package dev.skep.core.materialized;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What makes an ordinary full ACID table a materialized one. It is one of the table's parameters.
 *
 * @param id differs between a table and any other of its name
 * @param table a copy that took the parameter along has another name, and is an ordinary table
 * @param query Flink SQL with full names, which gives the table's columns in their order
 * @param session the options and modules under which the query means what it does
 * @param timeFormats for the partition keys that a schedule fills in, the pattern of their values
 */
public record MaterializedDefinition(
        @JsonProperty("id") String id,
        @JsonProperty("table") TableName table,
        @JsonProperty("query") String query,
        @JsonProperty("freshnessSeconds") long freshnessSeconds,
        @JsonProperty("continuous") boolean continuous,
        @JsonProperty("suspended") boolean suspended,
        @JsonProperty("sources") Sources sources,
        @JsonProperty("session") Surroundings session,
        @JsonProperty("timeFormats") Map<String, String> timeFormats) {
    public static final String PARAMETER = "skep.materialized";

    private static final StoredForm<MaterializedDefinition> FORM =
            new StoredForm<>("the definition of a materialized table", MaterializedDefinition.class, 1);

    /**
     * What the query reads.
     *
     * @param hive the Hive tables, also those behind a view or another name
     * @param others the tables of other connectors that a batch job can read
     * @param streams those that it cannot
     * @param windowed whether results wait for time to pass, and late rows may be dropped
     */
    public record Sources(
            @JsonProperty("hive") List<TableName> hive,
            @JsonProperty("others") List<String> others,
            @JsonProperty("streams") List<String> streams,
            @JsonProperty("windowed") boolean windowed) {}

    /** The modules are in the order of their use. */
    public record Surroundings(
            @JsonProperty("options") Map<String, String> options,
            @JsonProperty("modules") List<String> modules) {}

    public static Optional<MaterializedDefinition> of(TableDefinition stored) {
        return of(stored.name(), stored.parameters());
    }

    static Optional<MaterializedDefinition> of(TableName name, Map<String, String> parameters) {
        return carriedBy(parameters).filter(found -> found.table().equals(name));
    }

    /** Also that which a copy, or a table that has been renamed, has taken along. */
    public static Optional<MaterializedDefinition> carriedBy(Map<String, String> parameters) {
        return Optional.ofNullable(parameters.get(PARAMETER)).map(FORM::fromText);
    }

    public String toText() {
        return FORM.toText(this);
    }

    public Duration freshness() {
        return Duration.ofSeconds(freshnessSeconds);
    }

    public MaterializedDefinition withSuspended(boolean now) {
        return new MaterializedDefinition(
                id, table, query, freshnessSeconds, continuous, now, sources, session, timeFormats);
    }

    public boolean canBeRecomputed() {
        return sources.streams().isEmpty();
    }

    public void requireRecomputable() {
        if (!canBeRecomputed()) {
            throw new SkepException(
                    ErrorCode.NOT_RECOMPUTABLE,
                    "%s cannot be recomputed: it reads %s".formatted(table, String.join(", ", sources.streams())),
                    "A batch job reads Hive tables. Land the stream in an ODS table first, and define the figures over that.");
        }
    }
}
