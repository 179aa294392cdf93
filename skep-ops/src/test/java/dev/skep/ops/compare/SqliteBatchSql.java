package dev.skep.ops.compare;

import dev.skep.core.materialized.JobRole;
import dev.skep.core.table.TableName;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.sqlite.Function;

/** Runs a comparison's query on SQLite, which takes a millisecond where Flink takes seconds. */
final class SqliteBatchSql implements BatchSql, AutoCloseable {
    private final Connection database = DriverManager.getConnection("jdbc:sqlite::memory:");

    SqliteBatchSql() throws SQLException {
        Function.create(database, "differing_cells", new Function() {
            @Override
            protected void xFunc() throws SQLException {
                List<Object> one = Comparison.cells(value_text(0));
                List<Object> other = Comparison.cells(value_text(1));
                BigDecimal tolerance = new BigDecimal(value_text(2));
                result(IntStream.range(0, one.size())
                        .filter(i -> (one.get(i) instanceof BigDecimal a && other.get(i) instanceof BigDecimal b)
                                ? a.subtract(b).abs().compareTo(tolerance) > 0
                                : !Objects.equals(one.get(i), other.get(i)))
                        .mapToObj(String::valueOf)
                        .collect(Collectors.joining(",")));
            }
        });
    }

    void create(String table, String columns, String rows) {
        try (Statement statement = database.createStatement()) {
            statement.execute("DROP TABLE IF EXISTS " + table);
            statement.execute("CREATE TABLE %s (%s)".formatted(table, columns));
            statement.execute("INSERT INTO %s VALUES %s".formatted(table, rows));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String inSqlite(String query) {
        return query.replace("hive.`db`.", "")
                .replace("`" + ROW_TEXT + "`(ROW(", "(json_array(")
                .replace("`" + DIFFERING_CELLS + "`", "differing_cells")
                .replace("GREATEST(", "MAX(")
                .replace("AS STRING", "AS TEXT");
    }

    @Override
    public List<Field> describe(String query) {
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(inSqlite(query))) {
            ResultSetMetaData columns = rows.getMetaData();
            List<Field> fields = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                String type = columns.getColumnTypeName(i);
                fields.add(new Field(
                        columns.getColumnName(i), type, type.equals("TEXT") ? Field.Kind.TEXT : Field.Kind.NUMBER, 0));
            }
            return fields;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public List<List<Object>> query(String query, JobRole role) {
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(inSqlite(query))) {
            List<List<Object>> all = new ArrayList<>();
            while (rows.next()) {
                List<Object> row = new ArrayList<>();
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    row.add(rows.getObject(i));
                }
                all.add(row);
            }
            return all;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean keepsToTheDay(String query, Map<String, String> day, TableName source, List<String> tablesRead) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String withIds(TableName table) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void edit(TableName table, String query, JobRole role) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() throws SQLException {
        database.close();
    }
}
