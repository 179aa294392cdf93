package dev.skep.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.Staging;
import dev.skep.core.table.Bucketing;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableName;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.orc.TypeDescription;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Isolated("It measures the heap")
class StagingWriterTest {
    private static final long MEGABYTE = 1 << 20;

    /** With few, the rows wait encoded. */
    @ParameterizedTest
    @ValueSource(ints = {1, 128})
    void fewOrThousandsOfOpenBucketsStayWithinTheBudget(int partitions, @TempDir Path directory) {
        HiveTable table = new HiveTable(
                new TableName("db", "t"),
                0,
                directory.resolve("t").toUri().toString(),
                List.of(new Column("n", TypeDescription.createInt()), new Column("s", TypeDescription.createString())),
                List.of(new Column("p", TypeDescription.createInt())),
                new Bucketing(List.of("n"), 16, 2),
                Map.of("orc.compress", "NONE"),
                HiveVersion.HIVE_4,
                HiveTable.Kind.FULL_ACID,
                new FileEncoding(StorageFormat.ORC, "struct<n:int,s:string>", Map.of()));
        RowType rowType = RowType.of(new IntType(), VarCharType.STRING_TYPE, new IntType());
        StagingWriter writer = new StagingWriter(new SinkPlan(
                HiveSettings.empty(), table, rowType, Staging.besideTable(table), 32 * MEGABYTE, "", true, false));

        Random random = new Random(1);
        long heapBefore = liveHeap();

        for (int n = 0; n < 64_000; n++) {
            writer.write(GenericRowData.of(n, StringData.fromString("x".repeat(1000) + n), random.nextInt(partitions)));
        }

        assertThat(liveHeap() - heapBefore).as("after 64 MB of rows").isLessThan(48 * MEGABYTE);
        List<StagedFile> files = writer.flush();
        assertThat(files.stream()
                        .map(file -> file.partition() + "/" + file.bucket())
                        .distinct())
                .hasSize(16 * partitions);
        assertThat(files).hasSizeLessThan(6 * 16 * partitions);
        assertThat(writer.memory()).isZero();
        assertThat(files.stream().mapToLong(StagedFile::rows).sum()).isEqualTo(64_000);
    }

    private static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
