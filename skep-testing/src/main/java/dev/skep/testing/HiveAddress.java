package dev.skep.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a test Hive listens, and where its logs are. */
record HiveAddress(int metastorePort, int hiveServerPort, int derbyPort, Path logs) {
    /** Free ports, and a directory in {@code target/hive-logs} that is named after the Hive's own. */
    static HiveAddress free(Path root) throws IOException {
        int[] ports = Ports.free(3);
        Path logs = Files.createDirectories(Path.of("target", "hive-logs").resolve(root.getFileName()));
        return new HiveAddress(ports[0], ports[1], ports[2], logs.toAbsolutePath());
    }
}
