package dev.skep.testing;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * This JVM's right to one of a run's Hives. A Hive serves one JVM at a time, since the tests of one module would hold up
 * the cleaner and the compactor for those of another.
 *
 * @param lock held until this JVM ends, as long as the lease is reachable
 * @param running the Hive that an earlier JVM has left in the directory, if there is one
 */
record HiveLease(Path directory, FileChannel lock, Optional<HiveAddress> running) {
    private static final String ADDRESS = "address";

    /** Takes the run's first Hive that is free and alive, or else an empty directory for another. */
    static HiveLease take(TestRun run, HiveRelease release) throws IOException {
        for (int number = 1; ; number++) {
            Path directory = Files.createDirectories(run.temporary(release + "-" + number))
                    .toRealPath();
            FileChannel lock = FileChannel.open(directory.resolve("lease"), CREATE, WRITE);
            if (lock.tryLock() != null) {
                if (Files.notExists(directory.resolve(ADDRESS))) {
                    return new HiveLease(directory, lock, Optional.empty());
                }
                List<String> lines = Files.readAllLines(directory.resolve(ADDRESS));
                HiveAddress address = new HiveAddress(
                        Integer.parseInt(lines.get(0)),
                        Integer.parseInt(lines.get(1)),
                        Integer.parseInt(lines.get(2)),
                        Path.of(lines.get(3)));
                if (Ports.isListening(address.metastorePort()) && Ports.isListening(address.hiveServerPort())) {
                    return new HiveLease(directory, lock, Optional.of(address));
                }
            }
            lock.close();
        }
    }

    /** Tells the later JVMs where the Hive in this directory is. */
    void publish(HiveAddress address) throws IOException {
        Files.write(
                directory.resolve(ADDRESS),
                List.of(
                        String.valueOf(address.metastorePort()),
                        String.valueOf(address.hiveServerPort()),
                        String.valueOf(address.derbyPort()),
                        address.logs().toString()));
    }
}
