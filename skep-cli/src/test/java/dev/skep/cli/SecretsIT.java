package dev.skep.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SecretsIT extends WithHome {
    private static final String SCRIPT = """
            CREATE TEMPORARY TABLE printed (n INT) WITH ('connector' = 'print', 'print-identifier' = '${t} ${token}');
            INSERT INTO printed VALUES (1);
            CREATE TABLE ${t} (n INT) WITH ('connector' = 'jdbc', 'table-name' = 't',
              'driver' = 'org.postgresql.Driver', 'url' = 'jdbc:postgresql://127.0.0.1:no-port/d?sslkey=${token}');
            SET 'execution.runtime-mode' = 'streaming';
            COMPILE PLAN '%s' FOR INSERT INTO ${t} VALUES (1);
            INSERT INTO ${t} VALUES (1);
            """;

    /** In every spelling of the secret, this part stays as it is. */
    private final String mark = "hush" + name.substring(1);

    @Test
    void aSecretIsNowhereInTheHomeOrOnFlinksPageAfterJobsThatSucceedAndFail() throws IOException {
        Files.writeString(directory.resolve("skep.yaml"), "environments: {laptop: {secrets: {token: TOKEN}}}");
        Map<String, String> environment = new HashMap<>(ENVIRONMENT);
        environment.put("TOKEN", "p@ß " + mark);
        Path plan = directory.resolve("plan.json");

        Invocation run = Invocation.inProcess(
                directory, environment, "run", "--env=laptop", "--mode=batch", script(SCRIPT.formatted(plan)));

        String error = run.fails();
        sql("DROP TABLE ${t}");
        assertThat(error).contains("SQLException", "sslkey=******").doesNotContain(mark);
        assertThat(plan).content().contains("${token}").doesNotContain(mark);
        assertThat(HOME.resolve("logs/flink.log")).content().contains(name + " ******", "sslkey=******");
        assertThat(filesWithTheSecret()).isEmpty();
        for (String closed : List.of("runs", "services/flink/tmp")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(HOME.resolve(closed))))
                    .isEqualTo("rwx------");
        }
        String job = "/jobs/" + run.job();
        for (String page : List.of("", "/config", "/plan")) {
            assertThat(get(job + page).toString()).doesNotContain(mark);
        }
        assertThat(get(job + "/exceptions").toString())
                .contains("sslkey=******")
                .doesNotContain(mark);
        JsonNode result = get(job + "/execution-result");
        assertThat(result + new String(result.findValue("serialized-throwable").binaryValue(), ISO_8859_1))
                .doesNotContain(mark);
    }

    @Test
    @Tag("long")
    void aCompiledPlanWithATypedPasswordIsItsOwnersAlone() throws IOException {
        Path plan = directory.resolve("plan.json");

        sql("""
            CREATE TABLE ${t} (n INT) WITH ('connector' = 'jdbc', 'table-name' = 't', 'username' = 'me',
              'url' = 'jdbc:postgresql://127.0.0.1:1/d', 'password' = '%s');
            SET 'execution.runtime-mode' = 'streaming';
            COMPILE PLAN '%s' FOR INSERT INTO ${t} VALUES (1);
            DROP TABLE ${t}""".formatted("typed" + name, plan));

        assertThat(plan).content().contains("typed" + name);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(plan)))
                .isEqualTo("rw-------");
    }

    @Test
    @Tag("long")
    void aTypedPasswordIsInNoErrorOrLog() throws IOException {
        String error = skep("sql", "-e", """
                CREATE TEMPORARY TABLE t (n INT) WITH ('connector' = 'jdbc', 'table-name' = 't',
                  'driver' = 'org.postgresql.Driver', 'url' = 'jdbc:postgresql://127.0.0.1:no-port/d?password=%s');
                INSERT INTO t VALUES (1)""".formatted(mark)).fails();

        assertThat(error).contains("SQLException", "******").doesNotContain(mark);
        assertThat(filesWithTheSecret()).isEmpty();
    }

    @Test
    void aPathWithALoginIsNotCopiedIntoDeadLetters() throws IOException {
        Files.writeString(directory.resolve("skep.yaml"), "environments: {laptop: {secrets: {token: TOKEN}}}");
        Map<String, String> environment = new HashMap<>(ENVIRONMENT);
        environment.put("TOKEN", mark);

        String error = Invocation.inProcess(directory, environment, "sql", "--env=laptop", "-e", """
                CREATE TEMPORARY TABLE f (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv',
                  'path' = 'nowhere://me:${token}@localhost/in', 'dead-letter.table' = 'dead');
                SELECT * FROM f""")
                .fails();

        assertThat(error)
                .contains("error[INVALID_OPTION]", "would hold the secret")
                .doesNotContain(mark);
    }

    private JsonNode get(String path) throws IOException {
        Http.Reply reply = flink().get(path);
        assertThat(reply.status()).isEqualTo(200);
        return reply.json();
    }

    /** Passes over Kafka's indexes, which are large and empty, and over locks, which a read would release. */
    private List<Path> filesWithTheSecret() throws IOException {
        List<Path> found = new ArrayList<>();
        List<Path> left = new ArrayList<>(List.of(HOME));
        while (!left.isEmpty()) {
            Path path = left.remove(left.size() - 1);
            try {
                if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                    try (Stream<Path> children = Files.list(path)) {
                        children.forEach(left::add);
                    }
                } else if (Files.isRegularFile(path)
                        && !path.toString().matches(".*(index|/lock)")
                        && Files.readString(path, ISO_8859_1).contains(mark)) {
                    found.add(path);
                }
            } catch (NoSuchFileException removedByAService) {
                // It holds nothing now.
            }
        }
        return found;
    }
}
