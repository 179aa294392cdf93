package dev.skep.core.key;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's rows do to the stored rows that have their keys.
 *
 * @param written the columns that the statement lists; null if it writes all that the table had when it began
 * @param deleteRetentionMillis how long a deleted key keeps its version
 */
public record KeyRules(
        @JsonProperty("kind") Kind kind,
        @JsonProperty("written") @Nullable List<String> written,
        @JsonProperty("deleteRetentionMillis") long deleteRetentionMillis)
        implements Serializable {
    /** Whole rows replace and delete, and a deleted key leaves no version. */
    public static final KeyRules WHOLE_ROWS = new KeyRules(Kind.CHANGES, null, 0);

    public static final KeyRules UNIQUE = new KeyRules(Kind.UNIQUE, null, 0);

    /** What the rows stand for. */
    public enum Kind {
        /** Changes to the rows themselves. A delete ends a row, with all its columns. */
        @JsonProperty("CHANGES")
        CHANGES,
        /** Changes to a query's result. A delete takes back only what the query has written. */
        @JsonProperty("RESULT")
        RESULT,
        /** New rows, which replace none. The commit fails if it would leave one of their keys there twice. */
        @JsonProperty("UNIQUE")
        UNIQUE
    }

    public KeyRules {
        written = written == null ? null : List.copyOf(written);
    }

    public boolean writes(String column) {
        return written == null || written.contains(column);
    }
}
