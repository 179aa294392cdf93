package dev.skep.flink.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.flink.recovery.FaultyDisk.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class DiskIT {
    @TempDir
    Path directory;

    @OnBothHives
    void aFullDiskOrADeniedDirectoryIsNamedAndTheJobResumesWholeOnceItIsMended(Session session) throws IOException {
        try (Pipeline pipeline = new Pipeline(session, directory)) {
            pipeline.catalogOption("hadoop-conf-dir", FaultyDisk.configure(directory));
            String staging =
                    Pattern.quote(session.directory("t").resolveSibling("_skep_staging") + "/" + session.database);
            String writers = staging + "\\.t/files-.*";
            String copies = staging + "\\.t/commits-.*\\.work/.*/bucket_.*";
            // The commit has by then moved the other partition's directory into the table.
            String secondPartition = Pattern.quote(session.directory("t").toString()) + "/p=1/.*";
            int committed = 10;
            Job job = pipeline.start(2).commit(committed);

            for (String place : List.of(writers, copies, secondPartition)) {
                for (Fault fault : List.of(Fault.FULL, Fault.DENIED)) {
                    FaultyDisk.FAULTS.put(place, fault);
                    job.send(committed + 10)
                            .checkpoint()
                            .exceptionally(failed -> null)
                            .join();

                    assertThat(job.failure())
                            .containsPattern("error\\[STORAGE_FAILED]: cannot .*" + session.database + "\\.t.*\n.*"
                                    + place + fault.words + ".*\n.*try again");
                    pipeline.assertRowsUpTo(committed);

                    FaultyDisk.FAULTS.remove(place);
                    committed += 10;
                    job = pipeline.restore(pipeline.lastCheckpoint(), 2).commit(committed);
                }
            }

            FaultyDisk.FAULTS.put(secondPartition, Fault.DENIED);
            job.send(committed + 10);
            pipeline.feed.end();
            assertThat(job.failure()).as("the commit at the end of input").contains(Fault.DENIED.words);
            FaultyDisk.FAULTS.remove(secondPartition);
            pipeline.restore(pipeline.lastCheckpoint(), 2).finish();

            pipeline.assertRowsUpTo(committed + 10);
            assertThat(pipeline.staged()).isEmpty();
        }
    }
}
