package dev.skep.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.Staging;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.commit.Committer;
import dev.skep.core.compact.Compactor;
import dev.skep.core.compact.MergeRunner;
import dev.skep.core.compact.Worker;
import dev.skep.core.key.TableKey;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.PlainWriter;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.ReadSession;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitRows;
import dev.skep.core.read.SplitSizes;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.TableName;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;

/** A new table of numbers in a real Hive, partitioned by p, written and read without an engine. */
public final class TestTable {
    public final TestHive hive;
    public final HiveSettings settings;
    public final Storage storage;
    public final HiveTable table;
    public final Staging staging;

    public TestTable(TestHive hive) {
        this(hive, "true");
    }

    public TestTable(TestHive hive, String transactional) {
        this(hive, create(hive, transactional));
    }

    /** The same table, as another job would write to it. */
    public TestTable withOwnStaging() {
        return new TestTable(hive, table.name());
    }

    private static TableName create(TestHive hive, String transactional) {
        TableName name = new TableName(hive.newDatabase(), "t");
        hive.execute("CREATE TABLE " + name + " (n INT) PARTITIONED BY (p STRING) STORED AS ORC"
                + " TBLPROPERTIES ('transactional'='" + transactional + "')");
        return name;
    }

    private TestTable(TestHive hive, TableName name) {
        this.hive = hive;
        this.settings = settingsAt(hive.metastoreUri());
        this.storage = new Storage(settings);
        try (MetastoreConnection metastore = new MetastoreConnection(settings)) {
            this.table = HiveTable.of(new Tables(metastore).get(name), metastore.version());
        }
        this.staging = Staging.besideTable(table);
    }

    public HiveSettings settingsAt(String metastore) {
        return new HiveSettings(hive.hadoopSettings()).with(HiveSettings.METASTORE_URIS, metastore);
    }

    public Committer committer() {
        return committer(false, step -> {});
    }

    public Committer committer(boolean acceptDuplicates, Consumer<CommitStep> progress) {
        return new Committer(new CommitSettings(settings, table, staging, acceptDuplicates, progress), "sink");
    }

    /** As a writer does at the barrier of the given checkpoint. */
    public StagedFile stage(long checkpoint, String partition, int... numbers) {
        OrcFiles orc = new OrcFiles(storage, table);
        Path path = staging.newFile(OptionalLong.of(checkpoint));
        VectorizedRowBatch batch = orc.newBatch();
        for (int number : numbers) {
            ((LongColumnVector) batch.cols[0]).vector[batch.size++] = number;
        }
        try (PlainWriter writer = orc.createPlain(path)) {
            writer.addRowBatch(batch);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new StagedFile(partition, 0, path.toString(), numbers.length);
    }

    public List<Integer> inHive() {
        return hive.query("SELECT n FROM " + table.name()).stream()
                .map(Integer::valueOf)
                .sorted()
                .toList();
    }

    public List<Integer> inSkep() {
        try (ReadSession session = new ReadSession(settings)) {
            return read(session.read(table, RowFilter.ANY).plan(new SplitSizes(1 << 20, 0)));
        }
    }

    public List<Integer> read(List<ReadSplit> splits) {
        Scan scan = Scan.of(storage, table, List.of(0), RowFilter.ANY);
        List<Integer> numbers = new ArrayList<>();
        for (ReadSplit split : splits) {
            try (SplitRows rows = scan.open(split)) {
                for (LiveRows batch = rows.next(); batch != null; batch = rows.next()) {
                    LongColumnVector column = (LongColumnVector) batch.column(0);
                    for (int i = 0; i < batch.count(); i++) {
                        numbers.add((int) column.vector[column.isRepeating ? 0 : batch.position(i)]);
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return numbers.stream().sorted().toList();
    }

    /** A job that writes by the key n, started. */
    public Committer upserter(Consumer<CommitStep> progress) {
        Committer job = upserter(progress, UUID.randomUUID().toString());
        job.start();
        return job;
    }

    public Committer upserter(Consumer<CommitStep> progress, String sinkId) {
        return upserter(settings, progress, sinkId);
    }

    public Committer upserterThrough(MetastoreProxy proxy, Consumer<CommitStep> progress) {
        return upserter(
                HiveSettings.ofMetastore(proxy.uri()).with("hive.metastore.client.connect.retry.delay", "10ms"),
                progress,
                "unused");
    }

    private Committer upserter(HiveSettings through, Consumer<CommitStep> progress, String sinkId) {
        WriteKind byKey = new WriteKind.Upsert(1, new TableKey(List.of("n"), null));
        return new Committer(new CommitSettings(through, table, staging, false, byKey, progress), sinkId);
    }

    public StagedFile stageDeletes(int... numbers) {
        StagedFile keys = stage(1, "p=" + PartitionNames.DEFAULT_VALUE, numbers);
        return new StagedFile(keys.partition(), 0, keys.path(), keys.rows(), StagedFile.Content.DELETED_KEYS);
    }

    /** One checkpoint, from its files to its commit. */
    public void commit(Committer job, StagedFile... files) {
        List.of(files).forEach(job::add);
        job.checkpoint(1);
        job.commitThrough(1);
    }

    /** By a job of its own. */
    public void append(String partition, int... numbers) {
        TestTable own = withOwnStaging();
        try (Committer job = new Committer(
                new CommitSettings(settings, table, own.staging, false, step -> {}),
                UUID.randomUUID().toString())) {
            own.commit(job, own.stage(1, partition, numbers));
        }
    }

    /** By Hive's worker, unless a change stream has a claim. */
    public void compact(String partition, boolean major) {
        hive.excuseCleanerRacesIn(table.name().database());
        try (Compactor compactor = new Compactor(
                settings.with(Worker.SETTING, "hive"), table, new Path(staging.root()), MergeRunner.IN_THIS_THREAD)) {
            assertThat(compactor.compact(partition, major)).isPresent();
        }
    }

    /** Until the cleaner has left so many. */
    public void awaitDirectories(String partition, int count) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(storage.list(new Path(table.location(), partition)))
                        .hasSize(count));
    }
}
