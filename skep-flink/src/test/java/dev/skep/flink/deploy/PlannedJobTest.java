package dev.skep.flink.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.flink.compat.deploy.JobGraphs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlannedJobTest {
    /** Local files that Flink reaches through Hadoop's interface, as it does HDFS. */
    public static final class ThroughHadoop extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("plans://localhost:1");
        }
    }

    @AfterEach
    void forgetTheFileSystem() {
        FileSystem.initialize(new Configuration(), null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"file://", "plans://localhost:1"})
    void onlyItsOwnerCanReadAPlan(String scheme, @TempDir Path directory) throws IOException {
        Configuration settings = new Configuration();
        settings.setString("flink.hadoop.fs.plans.impl", ThroughHadoop.class.getName());
        FileSystem.initialize(settings, null);
        StreamExecutionEnvironment job = new StreamExecutionEnvironment();
        job.fromData("a password").print();
        Path plan = Files.createDirectory(directory.resolve("jobs")).resolve("1.plan");
        Files.writeString(plan.resolveSibling("1.plan.draft"), "what a crash has left");

        new PlannedJob(scheme + plan.getParent(), "1").write(JobGraphs.serialize(job.getStreamGraph()));

        assertThat(plan).isNotEmptyFile();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(plan)))
                .isEqualTo("rw-------");
    }
}
