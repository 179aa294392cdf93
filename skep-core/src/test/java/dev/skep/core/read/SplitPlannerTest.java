package dev.skep.core.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.StorageFormat;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class SplitPlannerTest {
    private static final List<DataFile> DELETES = List.of(new DataFile("deletes", 5, 0, 0, 0));

    private static ReadSplit split(String path, long offset, long length, @Nullable FileEncoding encoding) {
        return new ReadSplit(
                "p=a",
                IdSnapshot.EVERYTHING,
                List.of(new ReadSplit.Slice(new DataFile(path, offset + length, 0, 0, 0), offset, length, 7)),
                DELETES,
                encoding,
                null);
    }

    @Test
    void oneLargeSplitIsSharedOutWithItsDeletesAndItsRowIds() {
        List<ReadSplit> splits = SplitPlanner.spread(List.of(split("rows", 1000, 250, null)), 2, 100);

        assertThat(splits).extracting(ReadSplit::deletes).containsExactly(DELETES, DELETES, DELETES);
        assertThat(splits)
                .flatExtracting(ReadSplit::slices)
                .extracting(ReadSplit.Slice::offset, ReadSplit.Slice::length, ReadSplit.Slice::firstRowId)
                .containsExactly(tuple(1000L, 100L, 7L), tuple(1100L, 100L, 7L), tuple(1200L, 50L, 7L));
    }

    @Test
    void splitsStayWholeIfTheyAreEnoughOrCannotBeCut() {
        List<ReadSplit> many = Collections.nCopies(8, split("rows", 0, 250, null));
        List<ReadSplit> compressed =
                List.of(split("rows.gz", 0, 250, new FileEncoding(StorageFormat.TEXT, "struct<a:int>", Map.of())));

        assertThat(SplitPlanner.spread(many, 2, 100)).isEqualTo(many);
        assertThat(SplitPlanner.spread(many.subList(0, 1), 1, 100)).isEqualTo(many.subList(0, 1));
        assertThat(SplitPlanner.spread(compressed, 2, 100)).isEqualTo(compressed);
    }
}
