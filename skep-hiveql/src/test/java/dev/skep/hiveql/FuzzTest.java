package dev.skep.hiveql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FuzzTest {
    private static final List<String> SEEDS = List.of(
            """
            CREATE TABLE IF NOT EXISTS d.t (a INT NOT NULL COMMENT 'it\\'s', s STRUCT<x:ARRAY<DECIMAL(5,2)>, y:MAP<CHAR(2),DATE>>,
            CONSTRAINT k PRIMARY KEY (a) DISABLE NOVALIDATE RELY) PARTITIONED BY (dt STRING)
            CLUSTERED BY (a) SORTED BY (a DESC) INTO 4 BUCKETS STORED AS ORC TBLPROPERTIES ("k" = "v")""",
            "CREATE EXTERNAL TABLE t (`a` TIMESTAMP) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' LOCATION '/t'",
            "CREATE TABLE t (a INT, b STRING) PARTITIONED BY (b)",
            "CREATE TABLE k (a INT, WATERMARK FOR a AS a) WITH ('x' = '\\') -- c",
            "CREATE DATABASE d COMMENT 'c' WITH DBPROPERTIES ('k' = 'v'); USE DATABASE d",
            "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT /*+ h */ 1; END");
    private static final List<String> JUNK = List.of(
            "'", "\"", "`", "\\", "/*", "*/", "--", "//", ";", "\n", "\r", "😀", "\0", "``", "'\\u'", "99999999999");

    @Test
    void damagedStatementsGiveOnlyCleanErrors() {
        Random random = new Random(2);
        List<String> vocabulary = Stream.concat(SEEDS.stream().flatMap(seed -> words(seed).stream()), JUNK.stream())
                .toList();
        int translated = 0;
        int refused = 0;
        for (int round = 0; round < 10_000; round++) {
            String text = damage(words(SEEDS.get(random.nextInt(SEEDS.size()))), vocabulary, random);
            Dialect dialect = random.nextBoolean() ? Dialect.FLINK : Dialect.HIVE;

            assertThat(Tokens.of(text, dialect)).allMatch(token -> text.startsWith(token.text(), token.offset()));
            assertClean(text, catchThrowable(() -> ScriptTest.statements(text, dialect)));
            Throwable failure =
                    catchThrowable(() -> ParsedStatement.of(text, dialect).translation());
            assertClean(text, failure);
            if (failure != null) {
                refused++;
            } else if (ParsedStatement.of(text, dialect).translation().isPresent()) {
                translated++;
            }
        }
        assertThat(List.of(translated, refused)).allMatch(count -> count > 100);
    }

    private static void assertClean(String text, Throwable failure) {
        if (failure != null) {
            assertThat(failure).as(text).isInstanceOfSatisfying(HiveQlException.class, e -> {
                assertThat(e.getMessage()).hasSizeLessThan(200).doesNotContain("_LITERAL", "<EOF>", "something else");
                assertThat(e.line()).isBetween(1, (int) text.lines().count() + 1);
                assertThat(e.column()).isBetween(1, text.length() + 1);
            });
        }
    }

    private static String damage(List<String> seed, List<String> vocabulary, Random random) {
        List<String> words = new ArrayList<>(seed);
        for (int edits = 1 + random.nextInt(3); edits > 0 && !words.isEmpty(); edits--) {
            int place = random.nextInt(words.size());
            String word = vocabulary.get(random.nextInt(vocabulary.size()));
            switch (random.nextInt(4)) {
                case 0 -> words.remove(place);
                case 1 -> words.add(place, word);
                case 2 -> words.set(place, word);
                default -> words.subList(place, words.size()).clear();
            }
        }
        return String.join(" ", words);
    }

    private static List<String> words(String seed) {
        return Tokens.of(seed, Dialect.HIVE).stream().map(Token::text).toList();
    }
}
