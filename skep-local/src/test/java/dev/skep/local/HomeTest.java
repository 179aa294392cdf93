package dev.skep.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HomeTest {
    @TempDir
    Path directory;

    @Test
    void directoryWithOtherFilesBecomesAHomeAndKeepsThem() throws IOException {
        Path script = Files.writeString(directory.resolve("job.sql"), "SELECT 1");

        assertThat(Home.open(directory).runs()).isDirectory();
        assertThat(script).hasContent("SELECT 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"logs", "runs", "warehouse", "external", "services"})
    void directoryThatUsesOneOfSkepsNamesIsLeftAlone(String name) throws IOException {
        Path users = Files.createDirectory(directory.resolve(name));

        assertThatThrownBy(() -> Home.open(directory)).hasMessageContainingAll("INVALID_HOME", "'" + name + "'");
        assertThat(directory.toFile().listFiles()).containsExactly(users.toFile());
    }

    @Test
    void fileIsNotAHome() throws IOException {
        Path file = Files.writeString(directory.resolve("job.sql"), "SELECT 1");

        assertThatThrownBy(() -> Home.open(file)).hasMessageContaining("is not a directory");
        assertThat(file).hasContent("SELECT 1");
    }

    @Test
    void homeOfANewerFormatIsRefused() throws IOException {
        Files.writeString(directory.resolve("skep-home.properties"), "format=2\n");

        assertThatThrownBy(() -> Home.open(directory)).hasMessageContainingAll("FORMAT_TOO_NEW", "format 2");
    }

    @Test
    void movedHomeIsRefusedUntilItsOldPathLeadsToIt() throws IOException {
        Path old = Home.open(directory.resolve("old")).root();
        Path moved = Files.move(old, directory.resolve("new"));

        assertThatThrownBy(() -> Home.open(moved)).hasMessageContaining("moved or copied from " + old);

        Files.createSymbolicLink(old, moved);
        assertThat(Home.open(moved).root()).isEqualTo(old);
    }

    @Test
    void commandsMayCreateOneHomeAtOnce() {
        assertThat(IntStream.range(0, 8).parallel().mapToObj(i -> Home.open(directory.resolve("home"))))
                .allSatisfy(home -> assertThat(home.warehouse()).isDirectory());
    }
}
