package dev.skep.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutOfMemoryWatchTest {
    private HomeLayout home;

    /** Asks for more than its heap. */
    static final class Greedy {
        private Greedy() {}

        public static void main(String[] arguments) {
            System.out.println(new byte[1 << 30].length);
        }
    }

    @BeforeEach
    void createHome(@TempDir Path directory) throws IOException {
        home = Home.open(directory.resolve("it's a \"home\"; 100%p")).layout();
        Files.createDirectories(home.directory(Service.FLINK));
    }

    private void runOutOfMemory() throws IOException, InterruptedException {
        ProcessBuilder java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx16m",
                        "-XX:+ExitOnOutOfMemoryError",
                        OutOfMemoryWatch.JVM_OPTION,
                        "-cp",
                        "target/test-classes",
                        Greedy.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(home.log(Service.FLINK).toFile()));
        java.environment()
                .put(
                        OutOfMemoryWatch.FILE_VARIABLE,
                        home.outOfMemoryExits(Service.FLINK).toString());
        assertThat(java.start().waitFor()).isNotZero();
    }

    @Test
    void onlyAnExitAfterTheWatchBeganCounts() throws IOException, InterruptedException {
        runOutOfMemory();
        OutOfMemoryWatch watch = new OutOfMemoryWatch(home, Service.FLINK);
        assertThat(watch.hasHappened()).isFalse();

        runOutOfMemory();

        assertThat(watch.hasHappened()).isTrue();
        assertThat(watch.detail()).contains("Java heap space");
    }

    @Test
    void aLineInTheLogDecidesNothing() throws IOException {
        OutOfMemoryWatch watch = new OutOfMemoryWatch(home, Service.FLINK);

        Files.writeString(
                home.log(Service.FLINK), "+I[Terminating due to java.lang.OutOfMemoryError: a printed row]\n");

        assertThat(watch.hasHappened()).isFalse();
    }
}
