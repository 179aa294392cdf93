package dev.skep.testing;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A server's result, as its JDBC driver spells the types and the values. */
public record Answer(List<String> types, List<List<@Nullable String>> rows) {
    static final Answer NONE = new Answer(List.of(), List.of());

    public static Answer of(ResultSet result) throws SQLException {
        List<String> types = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            types.add(result.getMetaData().getColumnTypeName(column));
        }
        List<List<@Nullable String>> rows = new ArrayList<>();
        while (result.next()) {
            List<@Nullable String> row = new ArrayList<>();
            for (int column = 1; column <= types.size(); column++) {
                row.add(result.getString(column));
            }
            rows.add(row);
        }
        return new Answer(types, rows);
    }

    /** The same, with the names of the columns as a first row. */
    static Answer withHeader(ResultSet result) throws SQLException {
        List<@Nullable String> names = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            names.add(result.getMetaData().getColumnName(column));
        }
        Answer answer = of(result);
        answer.rows().add(0, names);
        return answer;
    }

    /** Each row's values, joined by tabs. */
    public List<String> lines() {
        return new ArrayList<>(rows.stream()
                .map(row -> row.stream()
                        .map(value -> Objects.requireNonNullElse(value, "NULL"))
                        .collect(Collectors.joining("\t")))
                .toList());
    }
}
