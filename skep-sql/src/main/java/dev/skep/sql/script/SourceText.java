package dev.skep.sql.script;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.error.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * SQL as the user wrote it, with one kind of line ending.
 *
 * @param name what errors call it: the file's name as given, or the option that held it
 */
public record SourceText(String name, String text) {
    private static final int MAX_BYTES = 4 << 20;

    public SourceText {
        text = (text.startsWith("\uFEFF") ? text.substring(1) : text)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
        if (text.indexOf('\0') >= 0) {
            throw notUtf8(name);
        }
    }

    public static SourceText read(Path file, String name) {
        if (file.endsWith("sql-client-defaults.yaml")) {
            throw new SkepException(ErrorCode.INVALID_CONFIGURATION, "Flink no longer reads sql-client-defaults.yaml")
                    .withAdvice(
                            "Give catalogs in skep.yaml or with CREATE CATALOG, or Hive alone with --hive-conf-dir.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return read(in, name);
        } catch (NoSuchFileException e) {
            throw new SkepException(ErrorCode.UNREADABLE_FILE, e, "there is no file " + file);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    public static SourceText read(InputStream in, String name) {
        try {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new SkepException(
                                ErrorCode.UNREADABLE_FILE, name + " is larger than 4 MiB, the limit for a script")
                        .withAdvice("Keep data in a file of its own, and read it with 'connector' = 'filesystem'.");
            }
            return new SourceText(
                    name,
                    StandardCharsets.UTF_8
                            .newDecoder()
                            .decode(ByteBuffer.wrap(bytes))
                            .toString());
        } catch (CharacterCodingException e) {
            throw notUtf8(name);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    private static SkepException unreadable(String name, IOException cause) {
        return new SkepException(ErrorCode.UNREADABLE_FILE, cause, "cannot read " + name, cause.toString());
    }

    private static SkepException notUtf8(String name) {
        return new SkepException(ErrorCode.UNREADABLE_FILE, name + " is not UTF-8 text")
                .withAdvice("Save it as UTF-8.");
    }

    /** The offset of a line and column, both counted from 1, in any text. */
    static int offsetOf(String text, int line, int column) {
        int start = 0;
        for (int passed = 1; passed < line; passed++) {
            int end = text.indexOf('\n', start);
            if (end < 0) {
                return text.length();
            }
            start = end + 1;
        }
        return Math.min(text.length(), start + Math.max(column, 1) - 1);
    }

    Location locate(int offset) {
        int start = text.lastIndexOf('\n', offset - 1) + 1;
        int end = text.indexOf('\n', start);
        int line = 1 + (int) text.chars().limit(start).filter(c -> c == '\n').count();
        return new Location(name, line, offset - start + 1, text.substring(start, end < 0 ? text.length() : end));
    }
}
