package dev.skep.core.table;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.Serializable;
import java.util.List;
import org.apache.orc.TypeDescription;

/** A column. ORC's description of a type has Hive's own syntax, so it serves for both. */
public record Column(String name, TypeDescription type) implements Serializable {
    static List<Column> allOf(TableName table, List<FieldDefinition> fields) {
        return fields.stream().map(field -> of(table, field)).toList();
    }

    static TypeDescription struct(List<Column> columns) {
        TypeDescription row = TypeDescription.createStruct();
        columns.forEach(column -> row.addField(column.name(), column.type().clone()));
        return row;
    }

    private static Column of(TableName table, FieldDefinition field) {
        try {
            // A bare decimal is (10,0) to Hive and (38,10) to ORC.
            String type = field.type().equals("decimal") ? "decimal(10,0)" : field.type();
            return new Column(field.name(), TypeDescription.fromString(type));
        } catch (IllegalArgumentException e) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    e,
                    "column %s of %s has the type %s, which Skep does not support"
                            .formatted(field.name(), table, field.type()));
        }
    }

    /** A cluster's Skep has ORC under another name than the command's, so a job holds none of its classes. */
    private Object writeReplace() {
        return new Sent(name, type.toString());
    }

    private record Sent(String name, String type) implements Serializable {
        private Object readResolve() {
            return new Column(name, TypeDescription.fromString(type));
        }
    }

    @Override
    public String toString() {
        return name + " " + type;
    }
}
