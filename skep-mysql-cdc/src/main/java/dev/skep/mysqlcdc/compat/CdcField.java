package dev.skep.mysqlcdc.compat;

import java.lang.reflect.Field;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlChunkSplitter;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlHybridSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlSnapshotSplitAssigner;

/** The private fields of Flink CDC that Skep uses. They are those of the release that is bundled in this same jar. */
enum CdcField {
    SNAPSHOT_ASSIGNER(MySqlHybridSplitAssigner.class, "snapshotSplitAssigner", MySqlSnapshotSplitAssigner.class),
    CHUNK_SPLITTER(MySqlSnapshotSplitAssigner.class, "chunkSplitter", MySqlChunkSplitter.class),
    /** Held by the thread that cuts chunks, while it adds them to the assigner's lists. */
    ASSIGNER_LOCK(MySqlSnapshotSplitAssigner.class, "lock", Object.class);

    private final Class<?> owner;
    private final String fieldName;
    private final Class<?> type;

    CdcField(Class<?> owner, String fieldName, Class<?> type) {
        this.owner = owner;
        this.fieldName = fieldName;
        this.type = type;
    }

    Object get(Object holder) {
        try {
            return field().get(holder);
        } catch (IllegalAccessException e) {
            throw missing(e);
        }
    }

    void set(Object holder, Object value) {
        try {
            field().set(holder, value);
        } catch (IllegalAccessException e) {
            throw missing(e);
        }
    }

    Field field() {
        try {
            Field field = owner.getDeclaredField(fieldName);
            if (!field.getType().isAssignableFrom(type)) {
                throw new NoSuchFieldException(
                        "It is of type " + field.getType().getName());
            }
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw missing(e);
        }
    }

    private LinkageError missing(Exception cause) {
        return new LinkageError(
                "Skep needs Flink CDC's private field %s.%s of type %s"
                        .formatted(owner.getName(), fieldName, type.getName()),
                cause);
    }
}
