package dev.skep.sql.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.hiveql.Dialect;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalPathsTest {
    private final LocalPaths paths = new LocalPaths(Path.of("/the user's"));

    private String resolved(String sql) {
        Step step = new ScriptReader(new Variables(Map.of(), Set.of(), () -> "", ""), Dialect.FLINK)
                .read(new SourceText("test.sql", sql))
                .get(0);
        return paths.resolve(step).sql();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD JAR 'a/b'",
                "remove jar 'a/b'",
                "CREATE TEMPORARY FUNCTION f AS 'F' USING JAR '/c.jar', JAR 'a/b'",
                "COMPILE PLAN 'a/b' FOR INSERT INTO t VALUES ('x')",
                "COMPILE AND EXECUTE PLAN 'a/b' FOR INSERT INTO t VALUES ('x')",
                "EXECUTE PLAN 'a/b'",
                "CREATE CATALOG c WITH ('type' = 'hive', 'hive-conf-dir' = 'a/b')"
            })
    void aRelativePathStartsFromTheSessionsDirectory(String sql) {
        assertThat(resolved(sql)).containsOnlyOnce("/the user").contains("'/the user''s/a/b'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD JAR 'hdfs://host/a.jar'",
                "ADD JAR '/a.jar'",
                "CREATE TABLE t (a INT) WITH ('hive-conf-dir' = 'a/b')",
                "INSERT INTO t SELECT jar, plan, 'a/b' FROM u"
            })
    void otherTextStaysAsItIs(String sql) {
        assertThat(resolved(sql)).doesNotContain("/the user");
    }
}
