package dev.skep.bench.answers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.logging.log4j.LogManager;

/** Where one run keeps its logs, its home and Hive's tables. It stays if the run fails. */
record RunDirectory(Path path) {
    /** Also sends this process's log there. */
    static RunDirectory create() throws IOException {
        Path path = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "answers-")
                .toAbsolutePath();
        System.setProperty("skep.logs", path.toString());
        System.setProperty("log4j2.configurationFile", "classpath:dev/skep/cli/log4j2.properties");
        LogManager.getContext(false);
        // Hive's JDBC driver has a Log4j of its own, which would fail on Skep's layout.
        System.clearProperty("log4j2.configurationFile");
        System.err.println("The logs are in " + path + " until the run has succeeded");
        return new RunDirectory(path);
    }

    /** Returns the command's exit code. */
    int finish(boolean succeeded) throws IOException {
        if (succeeded) {
            FileUtils.deleteDirectory(path.toFile());
        }
        return succeeded ? 0 : 1;
    }
}
