package dev.skep.core.commit;

import dev.skep.core.table.StorageFormat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;

/** Tells from its first and last bytes that a file would not read as a table's rows. */
final class LoadedFormat {
    private static final int MARK_BYTES = 4;

    /** @param ending the ending of a file's name under which a text table reads such a file, if there is one */
    private record Kind(String name, Pattern start, String ending) {
        Kind(String name, String start, String ending) {
            this(name, Pattern.compile(start), ending);
        }
    }

    private static final List<Kind> NOT_TEXT = List.of(
            new Kind("an ORC file", "ORC[\\x00-\\x1f]", ""),
            new Kind("a Parquet file", "PAR1", ""),
            new Kind("an Avro file", "Obj\\x01", ""),
            new Kind("a SequenceFile", "SEQ[\\x01-\\x06]", ""),
            new Kind("an RCFile", "RCF\\x01", ""),
            new Kind("a zip archive or a spreadsheet", "PK\\x03\\x04|\\xd0\\xcf\\x11\\xe0", ""),
            new Kind("text in UTF-16 or UTF-32", "\\xff\\xfe|\\xfe\\xff|\\x00\\x00\\xfe\\xff", ""),
            new Kind("compressed with gzip", "\\x1f\\x8b", ".gz"),
            new Kind("compressed with ZSTD", "\\x28\\xb5\\x2f\\xfd", ".zst"));

    private LoadedFormat() {}

    /** A sentence on what is wrong with the file, if anything is. */
    static Optional<String> fault(FileStatus file, FSDataInputStream in, StorageFormat format) throws IOException {
        String start = text(in.readNBytes(MARK_BYTES));
        if (format != StorageFormat.ORC && format != StorageFormat.PARQUET) {
            return faultOfText(file.getPath().getName(), start, format);
        }
        String mark = format == StorageFormat.ORC ? "ORC" : "PAR1";
        if (!start.startsWith(mark)) {
            return Optional.of("It is not in the table's format, which is " + format + ".");
        }
        // ORC's last mark is followed by one byte, the length of its postscript.
        in.seek(Math.max(0, file.getLen() - MARK_BYTES));
        return file.getLen() > 2 * MARK_BYTES && text(in.readNBytes(MARK_BYTES)).startsWith(mark)
                ? Optional.empty()
                : Optional.of("It has been cut short, or is still being written.");
    }

    private static Optional<String> faultOfText(String name, String start, StorageFormat format) {
        for (Kind kind : NOT_TEXT) {
            boolean is = kind.start().matcher(start).lookingAt();
            boolean claims = !kind.ending().isEmpty() && name.endsWith(kind.ending());
            if (is && !claims) {
                return Optional.of(
                        kind.ending().isEmpty()
                                ? "It is %s, and the table's format is %s.".formatted(kind.name(), format)
                                : "It is %s, so its name must end in %s.".formatted(kind.name(), kind.ending()));
            }
            if (claims && !is && kind.ending().equals(".gz")) {
                return Optional.of("Its name ends in .gz, and it is not compressed with gzip.");
            }
        }
        return Optional.empty();
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }
}
