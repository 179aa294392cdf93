package dev.skep.ops.materialized;

import dev.skep.core.HiveSettings;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.ProgressFiles;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.ops.TestTables;
import dev.skep.ops.sql.PartitionScope;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A materialized table in memory, partitioned by {@code dt}. Its query copies each row of its source to the row's day. */
final class FakeTable implements TableStore, RefreshJobs {
    private static final Storage STORAGE = new Storage(HiveSettings.empty());

    private record Write(long id, String partition, RecentWrites.Rows rows) {}

    final FakeSource source;
    final Map<String, Long> late = new HashMap<>();

    /** What the plan of the query is taken to show. */
    boolean readsOnlyTheSameDay = true;

    Runnable onValidation = () -> {};
    Runnable afterSealing = () -> {};
    Runnable onCounting = () -> {};
    Runnable beforeCommit = () -> {};
    Runnable afterCommit = () -> {};

    private final HiveTable table = TestTables.partitionedBy("t", "dt string");
    private final MaterializedDefinition definition;
    private final ProgressFiles progress;
    private final Map<String, List<String>> stored = new TreeMap<>();
    private final List<Write> writes = new ArrayList<>();
    private Seals seals = new Seals("id", Map.of());
    private long writeId;

    FakeTable(Definitions definition, Path directory) {
        this(definition, TestTables.partitionedBy("s", "dt string"), directory);
    }

    FakeTable(Definitions definition, HiveTable source, Path directory) {
        this.definition = definition.build();
        this.source = new FakeSource(source);
        this.progress = new ProgressFiles(STORAGE, new org.apache.hadoop.fs.Path(directory.toUri()));
    }

    static String dayOf(String row) {
        return "dt=" + row.substring(0, row.indexOf(' '));
    }

    List<String> rows() {
        return stored.values().stream().flatMap(List::stream).toList();
    }

    /** Brings the partitions that are not sealed up to date, as the table's stream would. */
    void stream() {
        write(sourcePositions(), name -> !seals.partitions().containsKey(name));
    }

    /** Counts a change that the stream has held back from a sealed partition. */
    void holdBack(String partition) {
        Map<String, Seals.Seal> all = new HashMap<>(seals.partitions());
        Seals.Seal seal = all.get(partition);
        all.put(
                partition,
                new Seals.Seal(
                        seal.heldBack() + 1, seal.covered(), seal.unfinished(), seal.sources(), seal.epochMillis()));
        seals = new Seals(seals.definition(), all);
    }

    Refresh.Result refresh(String... partitions) {
        return new Refresh(this, this).run(PartitionScope.parse(table, List.of(partitions)), Refresh.Consent.NONE);
    }

    /** Refreshes as {@code --partition} does, which accepts that the sources have lost rows. */
    Refresh.Result refreshByName(String partition) {
        PartitionScope named = PartitionScope.parse(table, List.of(partition));
        return new Refresh(this, this).run(named, new Refresh.Consent(named, Map.of()));
    }

    private Map<String, List<String>> query(Map<String, IdSnapshot> writeIds) {
        return source.rowsAsOf(writeIds.get("db.s")).stream()
                .sorted()
                .collect(Collectors.groupingBy(FakeTable::dayOf, TreeMap::new, Collectors.toList()));
    }

    private static int lacking(List<String> wanted, List<String> given) {
        List<String> left = new ArrayList<>(wanted);
        given.forEach(left::remove);
        return left.size();
    }

    private void write(Map<String, IdSnapshot> writeIds, Predicate<String> partitions) {
        Map<String, List<String>> computed = query(writeIds);
        writeId++;
        for (String name : Stream.concat(stored.keySet().stream(), computed.keySet().stream())
                .distinct()
                .filter(partitions)
                .toList()) {
            List<String> before = stored.getOrDefault(name, List.of());
            List<String> after = computed.getOrDefault(name, List.of());
            writes.add(new Write(writeId, name, new RecentWrites.Rows(lacking(after, before), lacking(before, after))));
            stored.put(name, after);
        }
    }

    @Override
    public HiveTable table() {
        return table;
    }

    @Override
    public MaterializedDefinition definition() {
        return definition;
    }

    @Override
    public Schedule schedule() {
        return new Schedule(
                table,
                definition,
                progress.latest().map(last -> Instant.ofEpochMilli(last.epochMillis())),
                Stream::empty);
    }

    @Override
    public List<String> partitions() {
        return List.copyOf(stored.keySet());
    }

    @Override
    public List<String> withRows(List<String> partitions) {
        onCounting.run();
        return partitions.stream().filter(name -> !stored.get(name).isEmpty()).toList();
    }

    @Override
    public long lastWriteId() {
        return writeId;
    }

    @Override
    public Map<String, RecentWrites.Rows> writesAfter(long after, Predicate<String> partitions) {
        return writes.stream()
                .filter(write -> write.id() > after && partitions.test(write.partition()))
                .collect(Collectors.toMap(Write::partition, Write::rows));
    }

    @Override
    public Seals seals() {
        return seals;
    }

    @Override
    public Seals changeSeals(UnaryOperator<Seals> change) {
        Seals changed = change.apply(seals);
        seals = changed;
        if (changed.partitions().values().stream().anyMatch(Seals.Seal::unfinished)) {
            afterSealing.run();
        }
        return changed;
    }

    @Override
    public Map<String, Long> lateArrivals(Seals asRead) {
        return late;
    }

    @Override
    public ProgressFiles progress() {
        return progress;
    }

    @Override
    public List<SourceStore> sources() {
        return List.of(source);
    }

    @Override
    public Map<String, IdSnapshot> sourcePositions() {
        return Map.of("db.s", source.position());
    }

    @Override
    public void validate(PartitionScope scope, boolean wholeRows) {
        onValidation.run();
    }

    @Override
    public List<String> partitionsIn(PartitionScope scope) {
        return query(sourcePositions()).keySet().stream()
                .filter(name -> scope.contains(table, name))
                .toList();
    }

    @Override
    public Map<String, Boolean> lostAsOf(Map<String, IdSnapshot> writeIds, PartitionScope scope) {
        Map<String, List<String>> computed = query(writeIds);
        return withRows(partitions()).stream()
                .filter(name -> scope.contains(table, name))
                .collect(Collectors.toMap(
                        name -> name, name -> lacking(stored.get(name), computed.getOrDefault(name, List.of())) > 0));
    }

    @Override
    public boolean differAsOf(Map<String, IdSnapshot> writeIds, PartitionScope scope) {
        Map<String, List<String>> computed = query(writeIds);
        return withRows(partitions()).stream()
                .anyMatch(
                        name -> scope.contains(table, name) && !stored.get(name).equals(computed.get(name)));
    }

    @Override
    public Map<String, String> digestsAsOf(Map<String, IdSnapshot> writeIds) {
        return query(writeIds).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, day -> day.getValue().toString()));
    }

    @Override
    public boolean readsOnlyTheSameDay(TableName read, String partition, Map<String, String> day) {
        return readsOnlyTheSameDay;
    }

    @Override
    public void commitDifference(Map<String, IdSnapshot> writeIds, PartitionScope scope) {
        beforeCommit.run();
        write(writeIds, name -> scope.contains(table, name));
        afterCommit.run();
    }
}
