package dev.skep.bridge.inside;

import dev.skep.hiveql.value.Misuse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.ColumnProjectionUtils;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.avro.AvroSerDe;
import org.apache.hadoop.hive.serde2.avro.AvroSerdeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** A table's SerDe, started with the table's properties. */
record TableSerDe(JobConf job, AbstractSerDe serde, StructObjectInspector inspector) {
    static TableSerDe start(Map<String, String> hadoop, Map<String, String> table) {
        Properties properties = new Properties();
        properties.putAll(table);
        JobConf job = new JobConf();
        hadoop.forEach(job::set);
        table.forEach(job::set);
        ColumnProjectionUtils.setReadAllColumns(job);
        try {
            AbstractSerDe serde = ReflectionUtils.newInstance(
                    job.getClassByName(job.get("serialization.lib")).asSubclass(AbstractSerDe.class), job);
            if (serde instanceof AvroSerDe) {
                requireAvroSchema(job, properties);
            }
            initialize(serde, job, properties);
            return new TableSerDe(job, serde, (StructObjectInspector) serde.getObjectInspector());
        } catch (SerDeException | ReflectiveOperationException e) {
            throw FunctionBindings.failed(e);
        }
    }

    /** The SerDe itself hides the cause, and that of Hive 3 goes on with made-up columns. */
    private static void requireAvroSchema(JobConf job, Properties properties) {
        String key = properties.getProperty("avro.schema.literal", "none").equals("none")
                ? "avro.schema.url"
                : "avro.schema.literal";
        try {
            if (!properties.getProperty(key, "none").equals("none")) {
                AvroSerdeUtils.determineSchemaOrThrowException(job, properties);
            }
        } catch (IOException | SerDeException | RuntimeException e) {
            throw new Misuse("the schema in %s cannot be read: %s".formatted(key, e.getMessage()), e);
        }
    }

    /** A SerDe that was written for Hive 3 has a method that Hive 4 no longer calls. */
    private static void initialize(AbstractSerDe serde, JobConf job, Properties properties)
            throws SerDeException, ReflectiveOperationException {
        try {
            serde.getClass()
                    .getMethod("initialize", Configuration.class, Properties.class)
                    .invoke(serde, job, properties);
        } catch (NoSuchMethodException ofHive4) {
            serde.initialize(job, properties, null);
        }
    }

    Map<String, String> columns() {
        Map<String, String> columns = new LinkedHashMap<>();
        inspector
                .getAllStructFieldRefs()
                .forEach(field -> columns.put(
                        field.getFieldName().toLowerCase(Locale.ROOT),
                        field.getFieldObjectInspector().getTypeName()));
        return columns;
    }
}
