package dev.skep.hiveql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableStatementsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            MSCK REPAIR TABLE ods.t | CALL `ods`.`skep$alter`('t', 'repair', '0', 'add')
            msck repair table t sync partitions | CALL `skep$alter`('t', 'repair', '0', 'sync')
            TRUNCATE TABLE t PARTITION (DT = "it's") | CALL `skep$alter`('t', 'truncate', '1', 'dt', 'it''s', 'it''s')
            ALTER TABLE t UNSET TBLPROPERTIES ("a", 'b') | ALTER TABLE `t` RESET ('a', 'b')
            ALTER TABLE t ADD PARTITION (p = 1) LOCATION '/a b' | ALTER TABLE `t` ADD PARTITION (`p` = 1) WITH ('hive.location-uri' = '/a b')
            ALTER TABLE t DROP PARTITION (p < 3, q = 'x') PURGE | CALL `skep$alter`('t', 'purge partitions', '0', '0', 'p', '<', '3', '0', 'q', '=', 'x')
            ALTER TABLE d.t DROP IF EXISTS PARTITION (p <= 3) | CALL `d`.`skep$alter`('t', 'drop partitions', '0', '0', 'p', '<=', '3')
            ALTER TABLE t ADD COLUMNS (Hour MAP<STRING, INT> COMMENT '时') CASCADE | CALL `skep$alter`('t', 'add columns', '0', 'cascade', 'hour', 'map<string,int>', '时')
            ALTER TABLE t CHANGE a b DECIMAL(5, 2) AFTER c | CALL `skep$alter`('t', 'change columns', '0', 'restrict', 'a', 'b', 'decimal(5,2)', '', 'c')
            ALTER TABLE t PARTITION (p = 1) SET LOCATION '/x' | CALL `skep$alter`('t', 'location', '1', 'p', '1', '/x')
            TRUNCATE TABLE t PARTITION (a = 05, b = '05', c = 1.50, d = DATE '2024-5-1') | CALL `skep$alter`('t', 'truncate', '4', 'a', '5', 'b', '05', 'c', '1.5', 'd', '2024-05-01', '05', '05', '1.50', '2024-05-01')
            DESCRIBE FORMATTED `a'b` | CALL `skep$describe`('a''b')
            """)
    void hivesStatementsAreTranslated(String hive, String flink) {
        assertThat(ParsedStatement.of(hive, Dialect.FLINK).translation()).contains(flink);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ADD (a INT)",
                "ALTER TABLE t MODIFY a BIGINT",
                "ALTER TABLE t SET ('a' = 'b')",
                "ALTER TABLE t RENAME TO u",
                "DESCRIBE t"
            })
    void flinksStatementsPassThrough(String statement) {
        assertThat(ParsedStatement.of(statement, Dialect.FLINK).translation()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            TRUNCATE TABLE t PARTITION (p < 3) | only DROP PARTITION compares
            TRUNCATE TABLE t PARTITION (p) | needs a value
            ALTER TABLE t PARTITION (p = 1) SET TBLPROPERTIES ('a' = 'b') | applies to a whole table
            ALTER TABLE t ADD COLUMNS (a INT NOT NULL) | cannot add a constraint
            """)
    void whatWouldMeanSomethingElseIsRefused(String statement, String message) {
        assertThatThrownBy(() -> ParsedStatement.of(statement, Dialect.FLINK).translation())
                .hasMessageContaining(message);
    }
}
