package dev.skep.ops.sql;

import static dev.skep.ops.TestTables.partitionedBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionScopeTest {
    private static final String NULL = PartitionNames.DEFAULT_VALUE;
    private static final HiveTable HOURLY = partitionedBy("hourly", "dt string", "hr int");
    private static final List<Field> COLUMNS = List.of(
            new Field("v", "STRING", Field.Kind.TEXT, 0),
            new Field("dt", "STRING", Field.Kind.TEXT, 0),
            new Field("hr", "INT", Field.Kind.NUMBER, 0));

    private static PartitionScope scope(String... texts) {
        return PartitionScope.parse(HOURLY, List.of(texts));
    }

    @Test
    void noTextIsTheWholeTable() {
        assertThat(scope().isAll()).isTrue();
        assertThat(scope().contains(HOURLY, "dt=a/hr=" + NULL)).isTrue();
        assertThat(scope().toSql(COLUMNS)).isEqualTo("TRUE");
        assertThat(scope("dt=a").isAll()).isFalse();
        assertThat(scope("dt=a").or(PartitionScope.ALL).isAll()).isTrue();
    }

    @Test
    void noPartitionIsNotTheWholeTable() {
        PartitionScope none = PartitionScope.of(HOURLY, List.of());

        assertThat(none.isAll()).isFalse();
        assertThat(none.contains(HOURLY, "dt=a/hr=1")).isFalse();
        assertThat(none.toSql(COLUMNS)).isEqualTo("FALSE");
    }

    @ParameterizedTest
    @CsvSource({
        "dt=20240501, dt=20240501/hr=7, true",
        "dt=20240501, dt=20240502/hr=7, false",
        "hr=07, dt=20240501/hr=7, true",
        "dt=20240501/hr=8, dt=20240501/hr=7, false",
        "dt=20240501..20240503, dt=20240501/hr=7, true",
        "dt=20240501..20240503, dt=20240503/hr=7, true",
        "dt=20240501..20240503, dt=20240504/hr=7, false",
        "dt=20240501..20240503, dt=20240430/hr=7, false",
        "hr=9..11, dt=a/hr=10, true",
        "hr=9..11, dt=a/hr=100, false",
        "dt=A..z, dt=" + NULL + "/hr=1, false",
        "dt=" + NULL + ", dt=" + NULL + "/hr=1, true",
        "dt=a%2Fb, dt=a%2Fb/hr=1, true",
    })
    void aTextSelectsPartitions(String text, String partition, boolean selected) {
        assertThat(scope(text).contains(HOURLY, partition)).isEqualTo(selected);
    }

    @ParameterizedTest
    @CsvSource({
        "'', INVALID_OPTION",
        "hr=11..9, INVALID_OPTION",
        "dt=..20240501, INVALID_OPTION",
        "dt=20240501.., INVALID_OPTION",
        "region=eu, INVALID_OPTION",
        "hr=noon, VALUE_DOES_NOT_FIT",
    })
    void aTextThatNamesNoPartitionsIsRefused(String text, ErrorCode code) {
        assertThatThrownBy(() -> scope(text))
                .isInstanceOfSatisfying(
                        SkepException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    @Test
    void partitionsHaveNamesOnlyIfEveryKeyHasOneValue() {
        assertThat(scope("dt=a/hr=01", "hr=2, dt='b/c'", "dt=a/hr=1").names(HOURLY))
                .contains(List.of("dt=a/hr=1", "dt=b%2Fc/hr=2"));
        assertThat(scope("dt=a/hr=1", "dt=b").names(HOURLY)).isEmpty();
        assertThat(scope("dt=a/hr=1..2").names(HOURLY)).isEmpty();
    }

    @Test
    void carryingToAnotherTableNeverWidens() {
        HiveTable daily = partitionedBy("daily", "dt date");

        PartitionScope carried =
                scope("dt=2024-5-1", "dt=2024-05-02/hr=3", "hr=4").carriedTo(daily);

        assertThat(carried.names(daily)).contains(List.of("dt=2024-05-01"));
        assertThat(PartitionScope.ALL.carriedTo(daily).boxes()).isEmpty();
    }

    @Test
    void manyPartitionsBecomeFewListsOfQuotedValues() {
        assertThat(PartitionScope.of(HOURLY, List.of("dt=a/hr=1", "dt=a/hr=2", "dt=it%27s/hr=1", "dt=it%27s/hr=2"))
                        .toSql(COLUMNS))
                .isEqualTo("((`dt` IN ('a', 'it''s')) AND ((`hr` IN (CAST('1' AS INT), CAST('2' AS INT))) AND TRUE))");
    }

    @Test
    void aConditionNeedsItsKeysAmongTheColumns() {
        assertThatThrownBy(() -> scope("dt=a/hr=1").toSql(COLUMNS.subList(0, 2)))
                .hasMessageContaining("needs the columns [dt, hr]");
    }

    /** A refresh deletes by the condition and seals by {@code contains}, so a row between the two would be wrong. */
    @Test
    void theConditionSelectsJustTheRowsOfTheContainedPartitions() throws SQLException {
        List<String> days = List.of("A", "a", "b", "c");
        List<String> hours = List.of("-1", "2", "9", "10");
        Random random = new Random(1);
        try (Connection database = DriverManager.getConnection("jdbc:sqlite::memory:");
                Statement sql = database.createStatement()) {
            sql.execute("CREATE TABLE t (v TEXT, dt TEXT, hr INT)");
            List<String> partitions = new ArrayList<>();
            for (String day : Stream.concat(days.stream(), Stream.of(NULL)).toList()) {
                for (String hour :
                        Stream.concat(hours.stream(), Stream.of(NULL)).toList()) {
                    String name = "dt=" + day + "/hr=" + hour;
                    partitions.add(name);
                    sql.execute("INSERT INTO t VALUES ('%1$s', NULLIF('%2$s', '%4$s'), NULLIF('%3$s', '%4$s'))"
                            .formatted(name, day, hour, NULL));
                }
            }
            for (int round = 0; round < 500; round++) {
                PartitionScope scope = PartitionScope.parse(
                        HOURLY,
                        Stream.generate(() -> switch (random.nextInt(3)) {
                                    case 0 -> "dt=" + range(days, random);
                                    case 1 -> "hr=" + range(hours, random);
                                    default -> "dt=" + range(days, random) + "/hr=" + range(hours, random);
                                })
                                .limit(1 + random.nextInt(4))
                                .toList());
                // SQLite would take STRING for a numeric type.
                String condition = scope.toSql(COLUMNS).replace("AS STRING", "AS TEXT");
                List<String> selected = new ArrayList<>();
                try (ResultSet rows = sql.executeQuery("SELECT v FROM t WHERE " + condition)) {
                    while (rows.next()) {
                        selected.add(rows.getString(1));
                    }
                }

                assertThat(selected)
                        .as(condition)
                        .isEqualTo(partitions.stream()
                                .filter(name -> scope.contains(HOURLY, name))
                                .toList());
            }
        }
    }

    private static String range(List<String> ascending, Random random) {
        int first = random.nextInt(ascending.size());
        return switch (random.nextInt(5)) {
            case 0 -> NULL;
            case 1, 2 -> ascending.get(first);
            default -> ascending.get(first) + ".." + ascending.get(random.nextInt(first, ascending.size()));
        };
    }
}
