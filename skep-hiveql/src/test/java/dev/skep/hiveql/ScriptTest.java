package dev.skep.hiveql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    @Test
    void statementsLoseSurroundingCommentsAndKeepTheirPosition() {
        assertThat(statements(
                        "-- one; two\n  SELECT 1 /* ; */ + 2 -- end\n;;/* a */ SELECT '中;文'; // it's\n", Dialect.FLINK))
                .containsExactly(
                        new StatementText("SELECT 1 /* ; */ + 2", Dialect.FLINK, 2, 3),
                        new StatementText("SELECT '中;文'", Dialect.FLINK, 3, 11));
    }

    @Test
    void byteOrderMarkWindowsLineEndsAndNoLastSemicolonChangeNothing() {
        String clean = "SELECT 'a\nb';\n\nSELECT `x;`\nFROM t;\n";
        String saved = "\uFEFFSELECT 'a\r\nb';\r\n\r\nSELECT `x;`\r\nFROM t";

        assertThat(statements(saved, Dialect.FLINK)).hasSize(2).isEqualTo(statements(clean, Dialect.FLINK));
    }

    @Test
    void dialectCanChangeBetweenStatements() {
        Script script = new Script("SELECT '\\'; SELECT '\\';'; SELECT 'it''s;'");

        assertThat(script.next(Dialect.FLINK).orElseThrow().text()).isEqualTo("SELECT '\\'");
        assertThat(script.next(Dialect.HIVE).orElseThrow().text()).isEqualTo("SELECT '\\';'");
        assertThat(script.next(Dialect.FLINK).orElseThrow().text()).isEqualTo("SELECT 'it''s;'");
        assertThat(script.next(Dialect.FLINK)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void eachLanguagesDdlKeepsItsOwnStringRules(Dialect dialect) {
        List<String> texts = List.of(
                "CREATE TABLE a (x INT COMMENT 'it\\'s; so') STORED AS ORC",
                "CREATE TABLE k (x INT COMMENT 'C:\\') WITH ('csv.escape-character' = '\\')",
                "CREATE TABLE b (x INT COMMENT \"a;'\\\"\") ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\;' ESCAPED BY '\\\\'",
                "CREATE TABLE c (x INT COMMENT 'it\\'s')",
                "CREATE TABLE l (x INT) WITH ('a' = 'it''s;')",
                "CREATE DATABASE d COMMENT 'it\\'s'",
                "SELECT 1");

        assertThat(statements(String.join(";\n", texts), dialect))
                .map(StatementText::text)
                .isEqualTo(texts);
    }

    @Test
    void hintsAndBareAddressesStayWhole() {
        assertThat(statements(
                        "SELECT * FROM t /*+ OPTIONS('a'=';') */; ADD JAR file:///a.jar; SELECT 2", Dialect.FLINK))
                .map(StatementText::text)
                .containsExactly("SELECT * FROM t /*+ OPTIONS('a'=';') */", "ADD JAR file:///a.jar", "SELECT 2");
    }

    @Test
    void statementSetIsOneStatement() {
        String set =
                "execute statement set begin\nINSERT INTO a SELECT CASE WHEN x THEN 1 END;\nINSERT INTO b SELECT 2;\nend";

        assertThat(statements(set + "; BEGIN STATEMENT SET; END;", Dialect.FLINK))
                .map(StatementText::text)
                .containsExactly(set, "BEGIN STATEMENT SET", "END");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'open; SELECT 3;", "`open; SELECT 3;", "/* open; SELECT 3;"})
    void unclosedTextIsAnErrorWhereItOpens(String rest) {
        Script script = new Script("SELECT 1;\n  " + rest);
        script.next(Dialect.FLINK);

        assertThatThrownBy(() -> script.next(Dialect.FLINK)).isInstanceOfSatisfying(HiveQlException.class, e -> {
            assertThat(e).hasMessageEndingWith("is never closed");
            assertThat(List.of(e.line(), e.column())).containsExactly(2, 3);
        });
    }

    @Test
    void inputIsCompleteAtItsClosingSemicolon() {
        assertThat(List.of(
                        "SELECT 1;", "SELECT 1; -- done", "EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT 1; END;"))
                .allMatch(text -> Script.isComplete(text, Dialect.FLINK));
        assertThat(List.of(
                        "",
                        "SELECT 1",
                        "SELECT ';",
                        "SELECT 1; SELECT",
                        "SELECT 1 -- ;",
                        "SELECT 1; /* ;",
                        "EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT 1;"))
                .noneMatch(text -> Script.isComplete(text, Dialect.FLINK));
    }

    @Test
    void tokensCarryTheirPlaceAndValue() {
        assertThat(Tokens.of("SET '😀''s'=`a``b` 1.5 --c\n/*+ h */", Dialect.FLINK))
                .containsExactly(
                        new Token(Token.Kind.WORD, "SET", 0, "SET"),
                        new Token(Token.Kind.STRING, "'😀''s'", 4, "😀's"),
                        new Token(Token.Kind.SYMBOL, "=", 11, "="),
                        new Token(Token.Kind.QUOTED_NAME, "`a``b`", 12, "a`b"),
                        new Token(Token.Kind.NUMBER, "1.5", 19, "1.5"),
                        new Token(Token.Kind.COMMENT, "--c", 23, "--c"),
                        new Token(Token.Kind.HINT, "/*+ h */", 27, "/*+ h */"));
    }

    @Test
    void hiveStringsHaveHivesEscapes() {
        assertThat(Tokens.of("\"\\t\\001\\u4e2d\\;\\\\\\%\\\"\\0\"", Dialect.HIVE))
                .map(Token::value)
                .containsExactly("\t\001中;\\\\%\"\0");
    }

    static List<StatementText> statements(String text, Dialect dialect) {
        Script script = new Script(text);
        return Stream.generate(() -> script.next(dialect))
                .takeWhile(Optional::isPresent)
                .map(Optional::get)
                .toList();
    }
}
