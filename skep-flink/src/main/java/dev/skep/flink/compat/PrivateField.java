package dev.skep.flink.compat;

import java.lang.reflect.Field;
import java.util.Objects;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;

/**
 * A field that Flink or one of its libraries keeps private. Declare each as a constant, where a test can find it and
 * check it against the release that Skep is built with.
 */
public final class PrivateField<T> {
    private final String owner;
    private final String name;
    private final Class<T> type;

    private final ClassValue<Field> byHolder = new ClassValue<>() {
        @Override
        protected Field computeValue(Class<?> holder) {
            Field field = FieldUtils.getField(holder, name, true);
            if (field == null || !type.isAssignableFrom(field.getType())) {
                throw new LinkageError("Skep needs the private field %s of type %s, and %s has no such field"
                        .formatted(PrivateField.this, type.getName(), holder.getName()));
            }
            return field;
        }
    };

    /** @param owner the name of the class that has the field, which is not loaded since its connector may be absent */
    public PrivateField(String owner, String name, Class<T> type) {
        this.owner = owner;
        this.name = name;
        this.type = type;
    }

    public T get(Object holder) {
        return Objects.requireNonNull(getOrNull(holder), name);
    }

    public @Nullable T getOrNull(Object holder) {
        try {
            return type.cast(byHolder.get(holder.getClass()).get(holder));
        } catch (IllegalAccessException e) {
            throw new LinkageError("Skep cannot read the private field " + this, e);
        }
    }

    public void set(Object holder, T value) {
        try {
            byHolder.get(holder.getClass()).set(holder, value);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Skep cannot set the private field " + this, e);
        }
    }

    /** Throws a {@link LinkageError} that names the field, unless its owner on the class path has it. */
    public void requirePresent() {
        try {
            var unused = byHolder.get(Class.forName(owner, false, PrivateField.class.getClassLoader()));
        } catch (ClassNotFoundException e) {
            throw new LinkageError("Skep needs the private field " + this + ", and there is no such class", e);
        }
    }

    @Override
    public String toString() {
        return owner + "." + name;
    }
}
