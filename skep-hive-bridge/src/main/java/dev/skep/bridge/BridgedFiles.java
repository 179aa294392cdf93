package dev.skep.bridge;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.ForeignFormats;
import dev.skep.hiveql.HiveQl;
import dev.skep.hiveql.tree.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** Reads the files of tables with other SerDes. */
public final class BridgedFiles implements ForeignFormats {
    @Override
    public Rows read(Configuration hadoop, FileEncoding encoding, String file) {
        HiveLoader loader = HiveLoader.above(Thread.currentThread().getContextClassLoader());
        Type.Struct row = (Type.Struct) HiveQl.parseType(encoding.rowType());
        Inside.Rows rows = within(
                loader,
                file,
                () -> loader.inside().read(hadoop.getPropsWithPrefix(""), encoding.properties(), row, file));
        return new Rows() {
            @Override
            public @Nullable List<@Nullable Object> next() {
                List<@Nullable Object> values = within(loader, file, rows::next);
                return values == null ? null : withTexts(values);
            }

            @Override
            public void close() throws IOException {
                rows.close();
            }
        };
    }

    @Override
    public Map<String, String> columns(Configuration hadoop, Map<String, String> properties) {
        HiveLoader loader = HiveLoader.above(Thread.currentThread().getContextClassLoader());
        return loader.within(() -> loader.inside().columns(hadoop.getPropsWithPrefix(""), properties));
    }

    /** A codec, such as Avro's xz, may need a library that Hive's jars do not have. */
    private static <T> T within(HiveLoader loader, String file, Callable<T> work) {
        return loader.within(() -> {
            try {
                return work.call();
            } catch (NoClassDefFoundError e) {
                throw new SkepException(
                                ErrorCode.UNSUPPORTED_TABLE,
                                e,
                                "cannot read %s without the class %s".formatted(file, e.getMessage()))
                        .withAdvice(
                                "Add its jar with ADD JAR if your own SerDe needs it, and to the directories in SKEP_HIVE_LIB if Hive's does.");
            }
        });
    }

    private static List<@Nullable Object> withTexts(List<?> values) {
        List<@Nullable Object> converted = new ArrayList<>();
        values.forEach(value -> converted.add(withText(value)));
        return converted;
    }

    private static @Nullable Object withText(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((key, item) -> entries.put(withText(key), withText(item)));
            return entries;
        }
        if (value instanceof List<?> list) {
            return withTexts(list);
        }
        return value instanceof String text ? new Text(text) : value;
    }
}
