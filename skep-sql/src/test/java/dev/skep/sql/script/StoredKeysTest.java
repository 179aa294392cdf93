package dev.skep.sql.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.hiveql.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Run records name statements by these keys. If a key changes, a stopped run no longer resumes, and a finished INSERT
 * is no longer recognised. So the stored keys never change: for a new statement, add a script.
 */
class StoredKeysTest {
    private static final Path STORED = Path.of("src/test/resources/stored/keys");
    private static final String SCRIPT = """
            CREATE TEMPORARY TABLE f (a INT) WITH ('path' = '${day}', 'servers' = '${kafka}');
            CREATE TEMPORARY TABLE g (a INT) WITH ('path' = 'g');
            CREATE TEMPORARY VIEW v AS SELECT a FROM f;
            INSERT INTO t SELECT a FROM v;""";

    private static List<Step> read(String script, String builtIn) {
        Variables variables = new Variables(Map.of("day", "2024-05-20"), Set.of("password"), () -> builtIn, builtIn);
        return new ScriptReader(variables, Dialect.FLINK).read(new SourceText("a.sql", script));
    }

    private static String lastKey(String script, String builtIn) {
        List<Step> steps = read(script, builtIn);
        return steps.get(steps.size() - 1).key();
    }

    /** All that a run's record holds of the step, and what decides whether it may run again. */
    private static String describe(Step step) {
        return String.join(
                " | ",
                step.key(),
                step.kind().name(),
                step.summary(),
                "targets " + new TreeSet<>(step.targets()),
                "inserts " + new TreeSet<>(step.insertKeys()) + (step.usesVariables() ? " | uses variables" : "")
                        + (step.loadsFiles() ? " | loads files" : "")
                        + (step.hasRelativePath() ? " | has a relative path" : ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"flink", "hive"})
    void eachStatementHasItsStoredKeys(String name) throws IOException {
        List<Step> steps = read(Files.readString(STORED.resolve(name + ".sql")), "built-in");

        assertThat(steps)
                .map(StoredKeysTest::describe)
                .containsExactlyElementsOf(Files.readAllLines(STORED.resolve(name + ".keys")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "INSERT INTO t|INSERT  /* all */ INTO   t|true",
                "INSERT|SET 'a' = 'b'; SELECT 1; INSERT|true",
                "'g'|'other'|true",
                "FROM v|FROM v WHERE a > 0|false",
                "FROM f|FROM f WHERE a > 0|false",
                "${day}|2024-05-21|false",
                "INSERT|USE other; INSERT|false",
                "INSERT|INSERT INTO t SELECT a FROM v; INSERT|false",
            })
    void aStepKeepsItsKeyWhileItMeansTheSame(String from, String to, boolean same) {
        assertThat(SCRIPT).contains(from);

        assertThat(lastKey(SCRIPT.replace(from, to), "today").equals(lastKey(SCRIPT, "yesterday")))
                .isEqualTo(same);
    }
}
