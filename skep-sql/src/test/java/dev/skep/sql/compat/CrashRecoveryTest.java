package dev.skep.sql.compat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.sql.script.Step;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CrashRecoveryTest {
    private static final String TABLE =
            "CREATE TABLE t (a INT, b INT) PARTITIONED BY (b) WITH ('connector' = 'blackhole')";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE u (n INT) WITH ('connector' = 'blackhole')",
                "CREATE VIEW v AS SELECT 1",
                "CREATE DATABASE d",
                "CREATE FUNCTION f AS 'dev.skep.flink.compare.RowText'",
                "DROP TABLE t",
                "ALTER TABLE t ADD PARTITION (b = 2) PARTITION (b = 3)",
                "ALTER TABLE t DROP PARTITION (b = 1)",
                "DROP DATABASE old_one",
                "ALTER TABLE t RENAME TO u",
                "ALTER TABLE t ADD c INT",
                "ALTER TABLE t DROP a",
                "ALTER TABLE t RENAME a TO c"
            })
    void aChangeCountsAsDoneOnlyOnceTheCatalogShowsIt(String statement) {
        try (InMemoryEngine session = new InMemoryEngine()) {
            session.execute(TABLE + "; CREATE DATABASE old_one; ALTER TABLE t ADD PARTITION (b = 1)");
            Step step = InMemoryEngine.read(statement).get(0);

            assertThat(session.engine().hasTakenEffect(step)).isFalse();

            session.execute(statement);

            assertThat(session.engine().hasTakenEffect(step)).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t ADD PARTITION (b = 1)      | ALTER TABLE t ADD PARTITION (b = 1) PARTITION (b = 2) | false
            CREATE TEMPORARY VIEW v AS SELECT 1      | CREATE VIEW v AS SELECT 1                             | false
            SHOW TABLES                              | CREATE VIEW missing.v AS SELECT 1                     | false
            ALTER TABLE t RENAME TO u; CREATE DATABASE d; USE d | ALTER TABLE default_database.t RENAME TO u | true
            """)
    void onlyTheWholeEffectOnTheStoredObjectCounts(String before, String statement, boolean done) {
        try (InMemoryEngine session = new InMemoryEngine()) {
            session.execute(TABLE + ";" + before);

            assertThat(session.engine()
                            .hasTakenEffect(InMemoryEngine.read(statement).get(0)))
                    .isEqualTo(done);
        }
    }
}
