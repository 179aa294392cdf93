package dev.skep.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;
import org.junit.jupiter.api.Test;

class WatchedFilesTest {
    private final WatchedFiles watched = new WatchedFiles("t", "/in", true, Map.of());

    private static List<FileSourceSplit> file(String path, long size, long modified) {
        return List.of(new FileSourceSplit("1", new Path(path), 0, size, modified, size));
    }

    @Test
    void aFileThatIsBeingWrittenWaitsUntilItStandsStill() {
        assertThat(watched.admit(file("/in/a", 0, 0), 9000)).isEmpty();
        assertThat(watched.admit(file("/in/a", 5, 9100), 9200)).isEmpty();
        assertThat(watched.admit(file("/in/a", 9, 9300), 9400)).isEmpty();
        assertThat(watched.admit(file("/in/a", 9, 9300), 9600)).hasSize(1);
    }

    @Test
    void aFileOfSeveralBlocksIsOneSplit() {
        Path path = new Path("/in/a");
        List<FileSourceSplit> blocks =
                List.of(new FileSourceSplit("1", path, 0, 4, 0, 9), new FileSourceSplit("2", path, 4, 5, 0, 9));

        assertThat(watched.admit(blocks, 9000))
                .map(split -> List.of(split.offset(), split.length()))
                .containsExactly(List.of(0L, 9L));
    }

    @Test
    void aNameThatComesAgainStopsTheJobEvenAfterAMove() {
        assertThat(watched.admit(file("/in/a", 5, 0), 9000)).hasSize(1);
        WatchedFiles moved = new WatchedFiles("t", "/new/in", true, watched.taken());
        moved.admit(file("/new/in/a", 5, 0), 9000);
        moved.admit(List.of(), 9000);

        assertThatThrownBy(() -> moved.admit(file("/new/in/a", 5, 1), 9000))
                .hasMessageContaining("the file /new/in/a of the table t has changed");
    }
}
