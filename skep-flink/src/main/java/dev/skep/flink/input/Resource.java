package dev.skep.flink.input;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.apache.flink.table.catalog.ObjectIdentifier;

/**
 * Something outside a statement's text that the statement reads or writes. Run records hold these, so no part of a
 * name is a secret's value.
 *
 * @param name its parts depend on the kind
 */
public record Resource(
        @JsonProperty("kind") Kind kind,
        @JsonProperty("name") List<String> name) {
    public enum Kind {
        /** The 'path' of a table, as it was written. */
        @JsonProperty("FILES")
        FILES,
        /** The catalog of a LOAD DATA, its path or pattern, and whether that is LOCAL. */
        @JsonProperty("LOADED_FILES")
        LOADED_FILES,
        /** A catalog, a database and a table. */
        @JsonProperty("HIVE_TABLE")
        HIVE_TABLE,
        /** The catalog, database and name of a Kafka table, and its topics. */
        @JsonProperty("TOPIC")
        TOPIC,
        /** Today's date. */
        @JsonProperty("DATE")
        DATE,
        /** What cannot be compared with an earlier state, in words. */
        @JsonProperty("OTHER")
        OTHER
    }

    public static final Resource DATE = new Resource(Kind.DATE, List.of());
    public static final Resource TIME = other("the current time");

    public Resource {
        name = List.copyOf(name);
    }

    public static Resource other(String description) {
        return new Resource(Kind.OTHER, List.of(description));
    }

    /** Only for a Hive table or a topic. */
    public ObjectIdentifier table() {
        return ObjectIdentifier.of(name.get(0), name.get(1), name.get(2));
    }

    /** In words, for a message. */
    public String describe() {
        return switch (kind) {
            case FILES -> "the path " + name.get(0);
            case LOADED_FILES -> "the path " + name.get(1);
            case HIVE_TABLE -> "the table " + name.get(1) + "." + name.get(2);
            case TOPIC -> "the topic '" + name.get(3) + "'";
            case DATE -> "the date";
            case OTHER -> name.get(0);
        };
    }
}
