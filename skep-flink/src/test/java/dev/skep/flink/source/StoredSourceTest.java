package dev.skep.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.changes.StreamPosition;
import dev.skep.core.changes.TableMoment;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFootprint;
import dev.skep.core.orc.RowId;
import dev.skep.core.read.Follower;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableShape;
import dev.skep.flink.partition.Readiness;
import dev.skep.flink.partition.WaitingPartitions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Users' savepoints hold state in these forms: if this fails, migrate it. */
class StoredSourceTest {
    private static byte[] kept(String name) throws IOException {
        return Files.readAllBytes(Path.of("src", "test", "resources", "stored", "state-v1", name + ".json"));
    }

    @Test
    void aStreamsPositionAndSplitsOpenWhole() throws IOException {
        ReadSplit files = new ReadSplit(
                "p=a",
                new IdSnapshot(9, List.of(8L), List.of(3L)),
                List.of(new ReadSplit.Slice(new DataFile("/t/p=a/f", 100, -1, 7, 0), 10, 90, 5)),
                List.of(),
                new FileEncoding(StorageFormat.TEXT, "struct<n:int>", Map.of("field.delim", ",")),
                IdSnapshot.upTo(6));
        SnapshotSplit.Position position = new SnapshotSplit.Position(
                new TableShape("ods.t", 1_700_000_000, List.of("n int"), List.of("p string"), "none", "PLAIN TEXT"),
                new Follower.Cursor(
                        true, IdSnapshot.upTo(9), 1000, Map.of("p=a", new Follower.Seen(Map.of("/t/p=a/f", 2000L), 3))),
                null);

        assertThat(SnapshotSplit.Unassigned.FORM.read(kept("source")))
                .isEqualTo(
                        new SnapshotSplit.Unassigned(true, List.of(new SnapshotSplit("0", files, 4, true)), position));
    }

    @Test
    void theSinksWaitingPartitionsOpenWhole() throws IOException {
        assertThat(WaitingPartitions.FORM.read(kept("waiting")))
                .isEqualTo(new WaitingPartitions(
                        new TableShape(
                                "ods.t", 1_700_000_000, List.of("n int"), List.of("hr string"), "none", "PLAIN TEXT"),
                        "file:/t",
                        new Readiness.State(Map.of("hr=11", 3000L), 2000, List.of("hr=10"))));
    }

    @Test
    void aChangeStreamsPlaceOpensWhole() throws IOException {
        TableMoment before = new TableMoment(
                IdSnapshot.upTo(4),
                20,
                Map.of("p=a", new PartitionFootprint("1", true, List.of("delta_0000004_0000004_0000"))));
        StreamPosition place = new StreamPosition(
                before,
                new TableMoment(new IdSnapshot(9, List.of(8L), List.of(3L)), 30, Map.of()),
                Set.of("p=a"),
                new StreamPosition.Change(new StreamPosition.Step(true, "p=a", 1), new RowId(5, 536936448, 7)));
        TableShape table =
                new TableShape("ods.t", 1_700_000_000, List.of("n int"), List.of("p string"), "none", "FULL_ACID ORC");
        ChangeSource.Progress progress =
                new ChangeSource.Progress("00000000-0000-0000-0000-000000000001", table, place);

        assertThat(ChangeSource.Progress.FORM.read(kept("changes"))).isEqualTo(progress);
    }
}
