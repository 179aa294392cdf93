package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.testing.HiveJdbc;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Asks Skep's endpoint and the real HiveServer2 the same, through the same drivers. */
class HiveAnswersIT {
    private static final TestHive HIVE = TestHive.of(HiveRelease.HIVE_4_0);
    private static final String DATABASE = HIVE.newDatabase();

    @AutoClose
    private static final SqlEndpoint SERVER = SqlEndpoint.start(HIVE, Map.of());

    private interface Question {
        ResultSet ask(Connection connection) throws SQLException;
    }

    @BeforeAll
    static void createTables() {
        HIVE.execute(
                "USE " + DATABASE,
                """
                CREATE EXTERNAL TABLE all_types (
                  n INT COMMENT 'the key', bo BOOLEAN, ti TINYINT, sm SMALLINT, bi BIGINT, fl FLOAT, db DOUBLE,
                  de DECIMAL(20,8), st STRING, ch CHAR(5), vc VARCHAR(7), bn BINARY, da DATE, ts TIMESTAMP,
                  ar ARRAY<DECIMAL(5,2)>, mp MAP<INT,STRING>,
                  sr STRUCT<c:CHAR(3),t:TIMESTAMP,d:DATE,b:BINARY,f:FLOAT,m:MAP<STRING,ARRAY<BOOLEAN>>>)
                COMMENT 'every type' PARTITIONED BY (p STRING COMMENT 'a part') STORED AS ORC""",
                """
                INSERT INTO all_types PARTITION (p = 'x')
                SELECT 1, true, -128, 32767, -9223372036854775807, 0.1, 1e100, 0.0000001, 'a\\t"蜂🐝', '🐝b', 'abc ',
                  unhex('00FF41'), '1969-12-31', '2024-02-29 23:59:59.123456789',
                  array(CAST(1.5 AS DECIMAL(5,2)), CAST(100 AS DECIMAL(5,2)), CAST(0 AS DECIMAL(5,2)), NULL),
                  map(7, 'q"\\\\\\n\\001'),
                  named_struct('c', CAST('a' AS CHAR(3)), 't', TIMESTAMP '2000-01-01 00:00:00', 'd', DATE '2000-01-02',
                    'b', binary('bytes'), 'f', float(1.1), 'm', map('k', array(true, NULL)))""",
                "INSERT INTO all_types PARTITION (p = 'x') (n) VALUES (2)",
                """
                INSERT INTO all_types PARTITION (p = 'y') (n, fl, db, de, st, ch, ts)
                VALUES (3, float('NaN'), double('-Infinity'), -100, '', '', '2000-01-01 00:00:00')""",
                """
                CREATE EXTERNAL TABLE parent (a INT, b INT, z TIMESTAMP WITH LOCAL TIME ZONE, u UNIONTYPE<INT,STRING>,
                  CONSTRAINT %s_pk PRIMARY KEY (b, a) DISABLE NOVALIDATE)""".formatted(DATABASE),
                """
                CREATE EXTERNAL TABLE allxtypes (x INT, y INT,
                  CONSTRAINT %s_fk FOREIGN KEY (x, y) REFERENCES parent (b, a) DISABLE NOVALIDATE)""".formatted(DATABASE),
                "CREATE VIEW few AS SELECT n, ch FROM all_types");
    }

    private static Connection hiveServer(HiveRelease driver) throws SQLException {
        return HiveJdbc.connect(
                driver,
                "jdbc:hive2://127.0.0.1:%d/%s?hive.resultset.use.unique.column.names=false"
                        .formatted(HIVE.hiveServerPort(), DATABASE),
                "");
    }

    private static Connection skep(HiveRelease driver) throws SQLException {
        return SERVER.connect(driver, DATABASE, SqlEndpoint.READ_TOKEN);
    }

    /** The columns, and then the rows in a fixed order, with the class of each value. */
    private static List<String> described(ResultSet result) throws SQLException {
        try (result) {
            ResultSetMetaData columns = result.getMetaData();
            List<String> lines = new ArrayList<>();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                lines.add("%s %s(%d,%d)"
                        .formatted(
                                columns.getColumnName(column),
                                columns.getColumnTypeName(column),
                                columns.getPrecision(column),
                                columns.getScale(column)));
            }
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> cells = new ArrayList<>();
                for (int column = 1; column <= columns.getColumnCount(); column++) {
                    Object value = result.getObject(column);
                    cells.add(
                            value instanceof byte[] bytes
                                    ? HexFormat.of().formatHex(bytes)
                                    : value == null ? "null" : value.getClass().getSimpleName() + " " + value);
                }
                rows.add(String.join("|", cells));
            }
            rows.stream().sorted().forEach(lines::add);
            return lines;
        }
    }

    private static Question query(String sql) {
        return connection -> connection.createStatement().executeQuery(sql);
    }

    private static void assertSame(HiveRelease driver, Question... questions) throws SQLException {
        try (Connection hive = hiveServer(driver);
                Connection skep = skep(driver)) {
            for (int index = 0; index < questions.length; index++) {
                assertThat(described(questions[index].ask(skep)))
                        .as("question %d", index + 1)
                        .containsExactlyElementsOf(described(questions[index].ask(hive)));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeArrivesAsFromHiveServer2(HiveRelease driver) throws SQLException {
        assertSame(
                driver,
                query("SELECT * FROM all_types"),
                query("SELECT NULL AS nothing, 1.50 AS d, 7 / 2 AS q, ch, n + 1 FROM few WHERE n = 1"),
                query("SELECT * FROM all_types WHERE n > 9"));
    }

    @ParameterizedTest
    @EnumSource
    void intervalsOfFlinksDialectArriveAsHives(HiveRelease driver) throws SQLException {
        String sql = "SELECT INTERVAL '-1-2' YEAR TO MONTH AS a, INTERVAL '-3 04:05:06.789' DAY TO SECOND AS b";
        try (Connection hive = hiveServer(driver);
                Connection skep = skep(driver)) {
            SqlEndpoint.rows(skep, "SET table.sql-dialect=default");

            assertThat(described(query(sql).ask(skep)))
                    .isEqualTo(described(query(sql).ask(hive)));
        }
    }

    @ParameterizedTest
    @EnumSource
    void theCatalogIsDescribedAsByHiveServer2(HiveRelease driver) throws SQLException {
        assertSame(
                driver,
                connection -> connection.getMetaData().getCatalogs(),
                connection -> connection.getMetaData().getTypeInfo(),
                connection -> connection.getMetaData().getSchemas(),
                connection -> connection.getMetaData().getSchemas(null, "DEF%"),
                connection -> connection.getMetaData().getTables(null, DATABASE, null, null),
                connection -> connection.getMetaData().getTables(null, DATABASE, "ALL_types", null),
                connection -> connection.getMetaData().getTables(null, DATABASE, "all\\_%|f*", null),
                connection -> connection.getMetaData().getTables(null, DATABASE, "%", new String[] {"VIEW"}),
                connection -> connection.getMetaData().getTables(null, DATABASE, "%", new String[] {"table"}),
                connection -> connection.getMetaData().getTables(null, "no_such", "%", null),
                connection -> connection.getMetaData().getColumns(null, DATABASE, "%", null),
                connection -> connection.getMetaData().getColumns(null, DATABASE, "all\\_types", "b_"),
                connection -> connection.getMetaData().getPrimaryKeys(null, DATABASE, "parent"),
                connection -> connection.getMetaData().getPrimaryKeys(null, DATABASE, "no_such"),
                connection -> connection
                        .getMetaData()
                        .getCrossReference(null, DATABASE, "parent", null, DATABASE, "allxtypes"),
                connection ->
                        connection.getMetaData().getCrossReference(null, null, null, null, DATABASE, "allxtypes"));
    }

    @ParameterizedTest
    @EnumSource
    void functionsTableTypesAndTheProductAreHives(HiveRelease driver) throws SQLException {
        try (Connection hive = hiveServer(driver);
                Connection skep = skep(driver)) {
            DatabaseMetaData ours = skep.getMetaData();
            DatabaseMetaData theirs = hive.getMetaData();

            // HiveServer2 repeats TABLE, and still lists the indexes that Hive 3 has removed.
            assertThat(described(ours.getTableTypes()))
                    .isEqualTo(described(theirs.getTableTypes()).stream()
                            .distinct()
                            .filter(row -> !row.endsWith("INDEX_TABLE"))
                            .toList());
            // It gives a class of its own as each function's specific name.
            for (String pattern : List.of("explod_", "concat%", "count")) {
                assertThat(withoutLastCell(ours.getFunctions(null, null, pattern)))
                        .isEqualTo(withoutLastCell(theirs.getFunctions(null, null, pattern)));
            }
            assertThat(ours.getDatabaseProductName()).isEqualTo(theirs.getDatabaseProductName());
            assertThat(ours.getDatabaseMajorVersion()).isEqualTo(theirs.getDatabaseMajorVersion());
            assertThat(skep.getSchema()).isEqualTo(DATABASE);
        }
    }

    private static List<String> withoutLastCell(ResultSet result) throws SQLException {
        return described(result).stream()
                .map(row -> StringUtils.substringBeforeLast(row, "|"))
                .toList();
    }
}
