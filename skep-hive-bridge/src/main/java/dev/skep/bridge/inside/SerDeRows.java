package dev.skep.bridge.inside;

import dev.skep.bridge.Inside;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.value.Misuse;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.avro.AvroGenericRecordWritable;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/** One file, through its table's input format and SerDe. */
final class SerDeRows implements Inside.Rows {
    private final String file;
    private final JobConf job;
    private final AbstractSerDe serde;
    private final StructObjectInspector inspector;
    private final List<StructField> fields = new ArrayList<>();
    private final InputFormat<Object, Writable> format;
    private final Iterator<InputSplit> splits;
    private @Nullable RecordReader<Object, Writable> records;
    private Object key = NullWritable.get();
    private Writable value = NullWritable.get();
    private int headerLines;

    SerDeRows(Map<String, String> hadoop, Map<String, String> table, Type.Struct row, String file) throws IOException {
        this.file = file;
        Map<String, String> properties = new HashMap<>(table);
        properties.put("columns", row.fields().stream().map(Type.Field::name).collect(Collectors.joining(",")));
        properties.put(
                "columns.types",
                row.fields().stream().map(field -> field.type().spelling()).collect(Collectors.joining(":")));
        properties.putIfAbsent("columns.comments", "\0".repeat(row.fields().size() - 1));
        TableSerDe started = TableSerDe.start(hadoop, properties);
        job = started.job();
        serde = started.serde();
        inspector = started.inspector();
        if (job.getInt("skip.footer.line.count", 0) > 0) {
            throw new Misuse("footer lines are not supported with %s and %s"
                    .formatted(job.get("serialization.lib"), job.get("file.inputformat")));
        }
        row.fields().forEach(column -> fields.add(field(inspector, column)));
        try {
            @SuppressWarnings("unchecked") // Hive takes every input format so.
            InputFormat<Object, Writable> named = (InputFormat<Object, Writable>)
                    ReflectionUtils.newInstance(job.getClassByName(job.get("file.inputformat")), job);
            format = named;
        } catch (ClassNotFoundException e) {
            throw FunctionBindings.failed(e);
        }
        splits = splitsOf(new Path(file)).iterator();
    }

    /**
     * Only the format knows what a file stands for: LZO's indexes hold no rows, and a file of symlinks names others.
     * Its reader may also insist on its own class of split.
     */
    private List<InputSplit> splitsOf(Path path) throws IOException {
        // Hadoop keeps a file system with its first settings, and they must not hold on to one job's jars.
        JobConf lasting = new JobConf(job);
        lasting.setClassLoader(SerDeRows.class.getClassLoader());
        path.getFileSystem(lasting);
        FileInputFormat.setInputPaths(job, path);
        job.setLong("mapreduce.input.fileinputformat.split.minsize", Long.MAX_VALUE);
        return List.of(format.getSplits(job, 1));
    }

    /** Some SerDes have a schema of their own, which the metastore may not have kept up with. */
    private static StructField field(StructObjectInspector inspector, Type.Field column) {
        return inspector.getAllStructFieldRefs().stream()
                .filter(field -> field.getFieldName().equalsIgnoreCase(column.name())
                        && field.getFieldObjectInspector()
                                .getTypeName()
                                .equalsIgnoreCase(column.type().spelling()))
                .findFirst()
                .orElseThrow(() -> new Misuse("the metastore has the column %s %s, and the SerDe has %s"
                        .formatted(column.name(), column.type().spelling(), inspector.getTypeName())));
    }

    /** Hive takes an Avro file that names no zone to be in that of its own process, which Skep's need not share. */
    private Writable inHivesZone(Writable created) {
        String zone = job.getTrimmed("hive.local.time.zone", "LOCAL");
        return created instanceof AvroGenericRecordWritable avro
                        && avro.getWriterTimezone() == null
                        && !zone.equalsIgnoreCase("LOCAL")
                        && !job.getBoolean("hive.avro.timestamp.skip.conversion", false)
                ? new AvroGenericRecordWritable(
                        ZoneId.of(zone),
                        avro.getWriterProleptic(),
                        job.getBoolean("hive.avro.timestamp.legacy.conversion.enabled", true))
                : created;
    }

    private boolean nextRecord() throws IOException {
        while (records == null || !records.next(key, value)) {
            close();
            if (!splits.hasNext()) {
                return false;
            }
            InputSplit split = splits.next();
            records = format.getRecordReader(split, job, Reporter.NULL);
            key = records.createKey();
            value = inHivesZone(records.createValue());
            boolean startsFile = !(split instanceof FileSplit part) || part.getStart() == 0;
            headerLines = startsFile ? job.getInt("skip.header.line.count", 0) : 0;
        }
        return true;
    }

    @Override
    public @Nullable List<@Nullable Object> next() throws IOException {
        do {
            if (!nextRecord()) {
                return null;
            }
        } while (headerLines > 0 && headerLines-- > 0);
        try {
            Object row = serde.deserialize(value);
            List<@Nullable Object> values = new ArrayList<>();
            fields.forEach(field -> values.add(
                    row == null
                            ? null
                            : HiveValues.fromHive(
                                    inspector.getStructFieldData(row, field), field.getFieldObjectInspector())));
            return values;
        } catch (SerDeException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        RecordReader<Object, Writable> open = records;
        records = null;
        if (open != null) {
            open.close();
        }
    }
}
