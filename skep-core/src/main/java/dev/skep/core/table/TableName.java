package dev.skep.core.table;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;

/** A table's name. Hive's names are lower case. */
public record TableName(
        @JsonProperty("database") String database,
        @JsonProperty("table") String table) implements Serializable {
    public TableName {
        database = database.toLowerCase(Locale.ROOT);
        table = table.toLowerCase(Locale.ROOT);
    }

    /** From {@code table} or {@code database.table}, with or without backticks. */
    public static TableName parse(String text, String defaultDatabase) {
        String[] parts = text.strip().replace("`", "").split("\\.", -1);
        if (parts.length > 2 || Arrays.stream(parts).anyMatch(String::isEmpty)) {
            throw new SkepException(ErrorCode.TABLE_NOT_FOUND, "'" + text + "' is not a table's name")
                    .withAdvice("Write it like database.table.");
        }
        return new TableName(parts.length == 2 ? parts[0] : defaultDatabase, parts[parts.length - 1]);
    }

    /** {@code database.table}. Stored records, directories and the names of ledgers have this text. */
    public String qualified() {
        return database + "." + table;
    }

    @Override
    public String toString() {
        return qualified();
    }
}
