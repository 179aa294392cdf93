package dev.skep.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.StagedFile;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RefusedWritesTest {
    /** Stands in for a store such as SeaweedFS 4.18, which the tests of deployments run. */
    public static final class LingeringDirectories extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("lingering:///");
        }

        @Override
        protected void checkPath(Path path) {}

        @Override
        public boolean delete(Path path, boolean recursive) throws IOException {
            boolean directory = pathToFile(path).isDirectory();
            return super.delete(path, recursive) && (!directory || mkdirs(path));
        }
    }

    private static Committer committer(TestTable table, HiveSettings settings) {
        return new Committer(new CommitSettings(settings, table.table, table.staging, false, step -> {}), "sink");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void aStoreThatListsWhatWasDeletedIsRefusedAtTheStart(String transactional) {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0), transactional);
        HiveSettings settings = table.settings
                .with("fs.file.impl", LingeringDirectories.class.getName())
                .with("fs.file.impl.disable.cache", "true");
        try (Committer stream = committer(table, settings);
                Committer batch = committer(table, settings)) {
            assertThatThrownBy(stream::start).hasMessageContaining("error[UNFIT_STORAGE]");
            assertThatThrownBy(batch::startWithoutCheckpoints).hasMessageContaining("error[UNFIT_STORAGE]");
        }
    }

    @Test
    void onlyTheNewPartitionsOfOneCommitCountTowardsHivesLimit() {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0));
        try (Committer job = committer(table, table.settings.with(PartitionLimit.SETTING, "2"))) {
            table.commit(job, staged(table, "a", "b", "a"));
            table.commit(job, staged(table, "a", "b", "c", "d"));
            assertThatThrownBy(() -> table.commit(job, staged(table, "e", "a", "f", "g")))
                    .hasMessageContainingAll("TOO_MANY_PARTITIONS", "more than 2 new", "p=e, p=f, p=g");
        }
        assertThat(table.hive.query("SHOW PARTITIONS " + table.table.name()))
                .isEqualTo(List.of("p=a", "p=b", "p=c", "p=d"));
    }

    private static StagedFile[] staged(TestTable table, String... values) {
        return Stream.of(values).map(value -> table.stage(1, "p=" + value, 1)).toArray(StagedFile[]::new);
    }
}
