package dev.skep.sql.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.error.Location;
import java.util.List;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** If one of these fails after an upgrade, Flink words an error differently, and {@link ForeignErrors} must follow. */
class ForeignErrorsTest {
    private static final InMemoryEngine SESSION = new InMemoryEngine();

    @AfterAll
    static void close() {
        SESSION.close();
    }

    @BeforeAll
    static void declareTables() {
        SESSION.execute("""
                CREATE TABLE t (n INT) WITH ('connector' = 'datagen');
                CREATE TABLE misspelt (n INT) WITH ('connector' = 'datagen', 'rows-per-secon' = '1');
                CREATE DATABASE other;
                CREATE TABLE other.elsewhere (n INT) WITH ('connector' = 'blackhole')""");
    }

    private static Diagnosis diagnose(String script) {
        return Diagnosis.of(catchRuntimeException(() -> SESSION.execute(script)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT n FROM t WHERE n > 0 )      | INVALID_SQL     | 29 | syntax error at ")"
            SELECT n FROM t WHERE              | INVALID_SQL     | 21 | syntax error: the statement ends too early
            SELEC 1                            | INVALID_SQL     | 0  | syntax error: expected a statement or a query here
            SELECT m FROM t                    | INVALID_SQL     | 8  | Column 'm' not found in any table
            SELECT n FROM missing              | TABLE_NOT_FOUND | 15 | Object 'missing' not found
            INSERT INTO missing SELECT 1       | TABLE_NOT_FOUND | 0  | Cannot find table
            SELECT n FROM elsewhere            | TABLE_NOT_FOUND | 15 | the table 'elsewhere' is in another catalog or database
            INSERT INTO elsewhere SELECT 1     | TABLE_NOT_FOUND | 0  | the table 'elsewhere' is in another catalog or database
            SELECT n FROM misspelt             | INVALID_OPTION  | 0  | unknown option for 'datagen': rows-per-secon
            """)
    void flinksMessageGivesACodeAndAPlace(String statement, ErrorCode code, int column, String summary) {
        Diagnosis diagnosis = diagnose("-- A first line\n" + statement);

        assertThat(diagnosis.code()).isEqualTo(code);
        assertThat(diagnosis.fault()).isEqualTo(ErrorCode.Fault.USER);
        assertThat(diagnosis.summary()).startsWith(summary);
        assertThat(diagnosis.location()).isEqualTo(new Location("test.sql", 2, column, statement));
    }

    @Test
    void adviceNamesWhatWasMeant() {
        assertThat(diagnose("SELECT n FROM misspelt").advice()).contains("Did you mean 'rows-per-second'?");
        assertThat(diagnose("SELECT n FROM elsewhere").advice())
                .contains("Write `default_catalog`.`other`.`elsewhere`.");
        assertThat(diagnose("CREATE TABLE u (year INT) WITH ('connector' = 'datagen')")
                        .advice())
                .anyMatch(line -> line.startsWith("If 'year' is a name"));
    }

    @Test
    void skepsOwnErrorKeepsItsFieldsThroughAClusterAndAFile() {
        SkepException own = new SkepException(ErrorCode.TABLE_REPLACED, "ods.t was replaced", "It has another id.")
                .withAdvice("Start again.");
        Diagnosis expected =
                new Diagnosis(own.code(), own.summary(), List.of("It has another id."), List.of("Start again."), null);

        assertThat(Diagnosis.of(new RuntimeException("Task failed", own))).isEqualTo(expected);
        assertThat(Diagnosis.of(new SerializedThrowable(new RuntimeException("Task failed", own))))
                .isEqualTo(new Diagnosis(own.code(), own.summary(), own.details(), List.of(), null));
        assertThat(Diagnosis.of(expected.toException())).isEqualTo(expected);
        assertThat(expected.fault()).isEqualTo(ErrorCode.Fault.EXTERNAL);
    }
}
