package dev.skep.sql.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import dev.skep.sql.script.Step;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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
                "DROP DATABASE old_one",
                "ALTER TABLE t RENAME TO u",
                "ALTER TABLE t ADD c INT",
                "ALTER TABLE t DROP a",
                "ALTER TABLE t RENAME a TO c"
            })
    void aChangeCountsAsDoneOnlyOnceTheCatalogShowsIt(String statement) {
        try (InMemoryEngine session = new InMemoryEngine()) {
            session.execute(TABLE + "; CREATE DATABASE old_one");
            Step step = InMemoryEngine.read(statement).get(0);
            RuntimeException misleading = new IllegalStateException("already exists, or does not exist");
            assertThat(session.engine().hasTakenEffect(step, misleading)).isFalse();

            session.execute(statement);

            assertThat(session.engine().hasTakenEffect(step, catchRuntimeException(() -> session.execute(statement))))
                    .isTrue();
        }
    }

    @Test
    void aPartitionThatIsThereAlreadyWasAdded() {
        String statement = "ALTER TABLE t ADD PARTITION (b = 1)";
        try (InMemoryEngine session = new InMemoryEngine()) {
            session.execute(TABLE + ";" + statement);

            assertThat(session.engine()
                            .hasTakenEffect(
                                    InMemoryEngine.read(statement).get(0),
                                    catchRuntimeException(() -> session.execute(statement))))
                    .isTrue();
        }
    }

    @Test
    void aTableInAMissingDatabaseWasNotCreated() {
        String statement = "CREATE TABLE missing.t (n INT) WITH ('connector' = 'blackhole')";
        try (InMemoryEngine session = new InMemoryEngine()) {
            RuntimeException failure = catchRuntimeException(() -> session.execute(statement));

            assertThat(failure).rootCause().hasMessageContaining("does not exist");
            assertThat(session.engine()
                            .hasTakenEffect(InMemoryEngine.read(statement).get(0), failure))
                    .isFalse();
        }
    }
}
