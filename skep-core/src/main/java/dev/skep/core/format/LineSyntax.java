package dev.skep.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.FileEncoding;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row as one line, without its line break. */
interface LineSyntax {
    /** Null for a line that holds no row. */
    @Nullable
    List<@Nullable Object> parse(byte[] bytes, int length, Set<Integer> columns) throws IOException;

    byte[] print(List<@Nullable Object> row) throws IOException;

    /** The line that names the columns. */
    default byte[] header(List<String> names) {
        return String.join(",", names).getBytes(UTF_8);
    }

    /** Whether the table itself says that an empty string and NULL are the same. */
    boolean mergesEmptyAndNull();

    /** What to do about a value that does not come back. */
    String advice();

    Charset charset();

    static Charset charsetOf(FileEncoding encoding) {
        String name = encoding.get("serialization.encoding").orElse("UTF-8");
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new SkepException(ErrorCode.INVALID_TABLE, e, "'" + name + "' is not a serialization.encoding");
        }
    }
}
