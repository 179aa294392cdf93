package dev.skep.pack.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveSettings;
import dev.skep.jobs.store.RunFiles;
import dev.skep.jobs.store.SharedStore;
import dev.skep.testing.TestS3;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lock of a shared run, on the kinds of storage that are not local files. */
class SharedStoreIT {
    private static final String RUN = "a run: 100%";
    private static final int CONTENDERS = 4;
    private static final int TURNS = 10;

    @Test
    void onHdfsNoChangeIsLostAndOnlyTheOwnerCanRead(@TempDir Path directory) throws Exception {
        try (TestHadoop hadoop = new TestHadoop(directory, Map.of(), Map.of())) {
            String uri = TestHadoop.HDFS + "/checkpoints/skep-runs/test";
            HiveSettings settings = new HiveSettings(hadoop.site);

            assertTakesTurns(uri, settings);

            org.apache.hadoop.fs.Path store = new org.apache.hadoop.fs.Path(uri);
            FileSystem files = store.getFileSystem(settings.hadoop());
            assertThat(files.getFileStatus(store).getPermission()).hasToString("rwx--x--x");
            assertThat(files.getFileStatus(store.suffix("/runs")).getPermission())
                    .hasToString("rwx------");
        }
    }

    @Test
    void onS3NoChangeIsLost() throws Exception {
        assertTakesTurns(
                TestS3.BUCKET + "/checkpoints/skep-runs/test",
                new HiveSettings(TestS3.get().settings()));
    }

    private static void assertTakesTurns(String uri, HiveSettings settings) throws Exception {
        Callable<SharedStore> connect = () -> new SharedStore(uri, () -> new SharedStore.Connection(uri, settings));
        List<Callable<SharedStore>> contenders = Collections.nCopies(CONTENDERS, () -> {
            SharedStore store = connect.call();
            for (int turns = 0; turns < TURNS; ) {
                turns += tryToCount(store.run(RUN)) ? 1 : 0;
            }
            return store;
        });

        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<SharedStore>> stores = threads.invokeAll(contenders);
        threads.shutdown();

        for (Future<SharedStore> store : stores) {
            assertThat(countIn(store.get().run(RUN))).isEqualTo(CONTENDERS * TURNS);
        }
        SharedStore other = connect.call();
        assertThat(other.runNames()).containsExactly(RUN);
        assertThat(other.run(RUN).readLog().lines()).hasSize(CONTENDERS * TURNS).endsWith("40");
    }

    private static boolean tryToCount(RunFiles run) throws IOException {
        try (RunFiles.Writer writer = run.tryLock().orElse(null)) {
            if (writer != null) {
                String next = String.valueOf(countIn(run) + 1);
                writer.put("count", new RunFiles.Content(next, Instant.now()));
                run.appendLog(next + "\n");
            }
            return writer != null;
        }
    }

    private static int countIn(RunFiles run) throws IOException {
        return run.read("count").map(count -> Integer.parseInt(count.text())).orElse(0);
    }
}
