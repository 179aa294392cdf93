package dev.skep.flink.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** LOAD DATA, and the names of the partitions that statements give. */
class LoadDataTest {
    @TempDir
    Path directory;

    private static String load(String form, Path source) {
        return ParsedStatement.of("LOAD DATA " + form.replace("%s", source.toString()), Dialect.HIVE)
                .translation()
                .orElseThrow();
    }

    private Path file(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), text);
    }

    @OnBothHives
    void aNewPartitionIsAddedUnderHivesName(Session session) throws IOException {
        Path file = file("day.txt", "1\n");
        session.sql(
                "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (hr STRING)",
                load("INPATH '%s' INTO TABLE t PARTITION (hr = 05)", file));

        assertThat(session.inHive("SELECT * FROM t")).containsExactly("1\t5");
        assertThat(file).doesNotExist();
    }

    @Tag("long")
    @OnBothHives
    void directoriesAndPatternsAreAddedOrReplaceAPartition(Session session) throws IOException {
        file("a/part.txt", "1\n");
        file("a/_SUCCESS", "");
        file("b/part.txt", "2\n");
        Path odd = file("c/export 1.2 (final)", "3\n");
        session.sql(
                "CREATE EXTERNAL TABLE plain (n INT) PARTITIONED BY (p STRING)",
                "ALTER TABLE plain ADD PARTITION (p = 'own') LOCATION '" + directory.resolve("own") + "'",
                "CREATE TABLE managed (n INT) PARTITIONED BY (p STRING)" + Session.INSERT_ONLY);
        for (String table : List.of("plain", "managed")) {
            String into = " INTO TABLE " + table + " PARTITION (p = ";
            session.inHive("INSERT INTO " + table + " PARTITION (p = 'own') VALUES (9)");
            session.sql(
                    load("LOCAL INPATH '%s/{a,b,a}'" + into + "'own')", directory),
                    load("LOCAL INPATH '%s/*/part.*'" + into + "'x:y/z')", directory),
                    load("LOCAL INPATH '%s/a' OVERWRITE" + into + "'new')", directory),
                    load("LOCAL INPATH '%s' OVERWRITE" + into + "'new')", odd));

            assertThat(session.inHive("SELECT * FROM " + table))
                    .containsExactlyInAnyOrder("9\town", "1\town", "2\town", "1\tx:y/z", "2\tx:y/z", "3\tnew");
            assertThat(session.inHive("SELECT count(*) FROM " + table + " WHERE p = 'own'"))
                    .containsExactly("3");
        }
        session.assertRefused(
                load("INPATH '%s/own' OVERWRITE INTO TABLE plain PARTITION (p = 'own')", directory),
                ErrorCode.UNREADABLE_FILE,
                "the table's own directory");
    }

    @Test
    void aLoadThatFailsLeavesItsFilesAndTheTable() throws IOException {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            Path good = file("in/a.txt", "1\n");
            session.sql(
                    "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (p STRING)",
                    "ALTER TABLE t ADD PARTITION (p = 'orc')",
                    "ALTER TABLE t PARTITION (p = 'orc') SET FILEFORMAT ORC",
                    "CREATE EXTERNAL TABLE o (n INT) STORED AS ORC");
            Path old = session.put("t", "p=a/old", "0\n");
            String overwrite = load("INPATH '%s' OVERWRITE INTO TABLE t PARTITION (p = 'a')", good.getParent());
            Path bad = good.resolveSibling("b.txt");

            Files.writeString(bad, "2\n", StandardCharsets.UTF_16);
            session.assertRefused(overwrite, ErrorCode.UNREADABLE_FILE, "UTF-16");
            Files.write(bad, new byte[] {0x1f, (byte) 0x8b, 8, 0});
            session.assertRefused(overwrite, ErrorCode.UNREADABLE_FILE, "must end in .gz");
            Files.write(bad, Arrays.copyOf("ORC".getBytes(StandardCharsets.UTF_8), 100));
            session.assertRefused(overwrite, ErrorCode.UNREADABLE_FILE, "an ORC file");
            session.assertRefused(load("INPATH '%s' INTO TABLE o", bad), ErrorCode.UNREADABLE_FILE, "cut short");
            session.assertRefused(
                    load("INPATH '%s' INTO TABLE t PARTITION (p = 'orc')", good), ErrorCode.UNSUPPORTED_TABLE, "p=orc");

            assertThat(List.of(good, bad, old)).allMatch(Files::exists);
            assertThat(session.stagedFiles("t")).isEmpty();
        }
    }
}
