package dev.skep.core.table;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.orc.CompressionKind;

/** The codec of a table's ORC files. */
public final class Compression {
    public static final String PROPERTY = "orc.compress";
    public static final String READERS_SUPPORT_ZSTD = "skep.readers-support-zstd";

    private static final List<String> CODECS = List.of("NONE", "ZLIB", "SNAPPY", "ZSTD", "LZ4", "LZO");

    private Compression() {}

    /** Refuses a codec that this version of Hive could not read back. */
    public static CompressionKind of(TableName table, Map<String, String> parameters, HiveVersion version) {
        String stated = parameters.getOrDefault(PROPERTY, "ZLIB");
        String codec = stated.toUpperCase(Locale.ROOT);
        if (!CODECS.contains(codec)) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_COMPRESSION,
                            "'%s' is not a codec for %s of %s".formatted(stated, PROPERTY, table))
                    .withAdvice("Choose one of " + String.join(", ", CODECS) + ".");
        }
        requireReadable(codec, table, parameters, version);
        return CompressionKind.valueOf(codec);
    }

    public static void requireReadable(
            String codec, TableName table, Map<String, String> parameters, HiveVersion version) {
        if (codec.equals("ZSTD")
                && version != HiveVersion.HIVE_4
                && !Boolean.parseBoolean(parameters.get(READERS_SUPPORT_ZSTD))) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_COMPRESSION,
                            "cannot compress %s with ZSTD".formatted(table),
                            "Hive before version 4 accepts the setting, and then cannot read the files.")
                    .withAdvice("Use SNAPPY. If every reader of the table handles ZSTD, set '%s'='true' on it."
                            .formatted(READERS_SUPPORT_ZSTD));
        }
    }
}
