package dev.skep.mysqlcdc.schema;

import java.util.List;

/** A foreign key, with what it does to the rows that hold it when a row of its parent is deleted or updated. */
public record ForeignKey(
        List<String> columns, MysqlTableName parent, List<String> parentColumns, Action onDelete, Action onUpdate) {

    public enum Action {
        NONE,
        CASCADE,
        SET_NULL
    }

    static ForeignKey parse(DdlTokens item) {
        if (!item.startsWith("(")) {
            item.name();
        }
        List<String> columns = item.group().stream().map(DdlTokens::name).toList();
        item.accept("REFERENCES");
        MysqlTableName parent = item.table();
        List<String> parentColumns = item.group().stream().map(DdlTokens::name).toList();
        return new ForeignKey(
                columns, parent, parentColumns, action(item.rest(), "DELETE"), action(item.rest(), "UPDATE"));
    }

    private static Action action(DdlTokens rest, String event) {
        rest.skipPast("ON", event);
        return rest.accept("CASCADE") ? Action.CASCADE : rest.accept("SET", "NULL") ? Action.SET_NULL : Action.NONE;
    }
}
