package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server of a home of its own, from {@code skep up} to {@code skep down}. */
@Tag("long")
class ServerLifeIT {
    private static final String ENDLESS =
            "CREATE TEMPORARY TABLE e (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5'); SELECT n FROM e";

    @TempDir
    Path directory;

    private Invocation skep(String... arguments) {
        return Invocation.process(directory, Map.of(), WithHome.LAUNCHER, arguments);
    }

    /** The address and the process id, while it runs. */
    private List<String> server() {
        return skep("status", "--format", "tsv").lines().stream()
                .filter(row -> row.startsWith("sql\trunning"))
                .flatMap(row -> Stream.of(row.split("\t", -1)).skip(2))
                .toList();
    }

    private List<String> awaitAnotherThan(List<String> old) {
        return await().atMost(Invocation.PATIENCE).until(this::server, now -> !now.isEmpty() && !now.equals(old));
    }

    private Invocation endlessQuery() {
        Invocation query = skep("sql", "--mode", "streaming", "--format", "csv", "-e", ENDLESS);
        awaitMoreRows(query);
        return query;
    }

    private static void awaitMoreRows(Invocation query) {
        long seen = query.out().lines().count();
        await().atMost(Invocation.PATIENCE).until(() -> query.out().lines().count() > seen + 2);
    }

    @AfterEach
    void down() {
        skep("down").succeeds();
    }

    @Test
    void outlastsAKillAHandoverAndABrokenFileOfChecks() throws IOException {
        Files.writeString(directory.resolve("checks.yaml"), "nonsense: [");
        assertThat(skep("up").succeeds().err()).contains("warning: the server runs only the usual checks");
        Files.delete(directory.resolve("checks.yaml"));
        List<String> first = server();

        Invocation lost = endlessQuery();
        ProcessHandle.of(Long.parseLong(first.get(1))).orElseThrow().destroyForcibly();
        assertThat(lost.fails()).contains("the server ended while it ran this command");
        List<String> second = awaitAnotherThan(first);
        assertThat(second.get(0)).isEqualTo(first.get(0));

        Invocation lasting = endlessQuery();
        List<String> foreground;
        try (Serving serving = Serving.of(skep("serve", "--port", "0"))) {
            foreground = awaitAnotherThan(second);
            assertThat(foreground.get(0)).isEqualTo(first.get(0));
            assertThat(skep("serve", "--port", "0").fails()).contains("another skep serve has this home");
            awaitMoreRows(lasting);
        }
        assertThat(awaitAnotherThan(foreground)).isEqualTo(second);

        assertThat(skep("down").succeeds().err()).contains("Other commands still use");
        assertThat(server()).isEmpty();
        awaitMoreRows(lasting);
        lasting.interrupt().succeeds();
        await().atMost(Invocation.PATIENCE)
                .until(() -> !skep("status").succeeds().out().contains("running"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void startsAgainThoughItsDirectoryHasBeenDeletedButNotWithoutItsProject(boolean hasProject) throws IOException {
        Path release = Files.createDirectory(directory.resolve("release"));
        Path project = release.resolve("skep.yaml");
        String embedded = "default: laptop\nenvironments:\n  laptop:\n";
        if (hasProject) {
            Files.writeString(project, embedded);
        }
        Invocation.process(release, Map.of(), WithHome.LAUNCHER, "up", "--home", "../.skep")
                .succeeds();
        List<String> first = server();

        FileUtils.deleteDirectory(release.toFile());
        ProcessHandle.of(Long.parseLong(first.get(1))).orElseThrow().destroyForcibly();
        if (hasProject) {
            await().atMost(Invocation.PATIENCE)
                    .until(() -> Files.readString(directory.resolve(".skep/logs/server.log"))
                            .contains("the server waits for"));
            assertThat(server()).isEmpty();
            Files.createDirectory(release);
            Files.writeString(project, embedded);
        }

        assertThat(awaitAnotherThan(first).get(0)).isEqualTo(first.get(0));
    }
}
