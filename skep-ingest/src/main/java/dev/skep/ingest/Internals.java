package dev.skep.ingest;

import java.lang.reflect.Field;
import java.util.Objects;
import org.apache.commons.lang3.reflect.FieldUtils;

/**
 * The private fields through which Flink's connectors are given Skep's readers. Neither has a way to handle a record
 * that its format rejects. The embedded Flink's version is fixed, and the tests pass through each of these.
 */
final class Internals {
    private Internals() {}

    static Field field(Class<?> owner, String name) {
        return Objects.requireNonNull(FieldUtils.getField(owner, name, true), name);
    }

    static <T> T get(Object holder, String name, Class<T> type) {
        return type.cast(get(holder, field(holder.getClass(), name)));
    }

    static Object get(Object holder, Field field) {
        try {
            return field.get(holder);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static void set(Object holder, String name, Object value) {
        try {
            field(holder.getClass(), name).set(holder, value);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
