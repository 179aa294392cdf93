package dev.skep.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import au.com.bytecode.opencsv.CSVParser;
import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.table.FileEncoding;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** OpenCSV, parsed by the release of the library that Hive uses: later ones read odd quotes differently. */
final class CsvLines implements LineSyntax {
    private final int columns;
    private final Charset charset;
    private final char separator;
    private final char quote;
    private final char escape;

    CsvLines(FileEncoding encoding, HiveVersion hive) {
        this.columns = encoding.row().getChildren().size();
        this.charset = hive == HiveVersion.HIVE_4 ? LineSyntax.charsetOf(encoding) : UTF_8;
        this.separator = first(encoding, "separatorChar", ',');
        this.quote = first(encoding, "quoteChar", '"');
        char stated = first(encoding, "escapeChar", '"');
        // Hive leaves the parser its own default then.
        this.escape = stated == '"' ? '\\' : stated;
        if (separator == quote || separator == escape || quote == escape) {
            throw new SkepException(ErrorCode.INVALID_TABLE, "separatorChar, quoteChar and escapeChar must all differ");
        }
    }

    private static char first(FileEncoding encoding, String key, char usual) {
        return encoding.get(key)
                .filter(text -> !text.isEmpty())
                .map(text -> text.charAt(0))
                .orElse(usual);
    }

    /** A quote that is still open at the end of the line makes its field NULL. */
    @Override
    public List<@Nullable Object> parse(byte[] bytes, int length, Set<Integer> wanted) throws IOException {
        List<@Nullable Object> row = ReaderValues.nulls(columns);
        if (length > 0) {
            String[] fields =
                    new CSVParser(separator, quote, escape).parseLineMulti(new String(bytes, 0, length, UTF_8));
            wanted.stream().filter(i -> i < fields.length).forEach(i -> row.set(i, new Text(fields[i])));
        }
        return row;
    }

    /** A field is NULL only if the line ends before it. */
    @Override
    public byte[] print(List<@Nullable Object> row) {
        int length = row.size();
        while (length > 0 && row.get(length - 1) == null) {
            length--;
        }
        return row.subList(0, length).stream()
                .map(field -> field == null ? "" : quoted(field.toString()))
                .collect(Collectors.joining(String.valueOf(separator)))
                .getBytes(UTF_8);
    }

    private String quoted(String text) {
        String escapeMark = String.valueOf(escape);
        String quoteMark = String.valueOf(quote);
        return quote + text.replace(escapeMark, escapeMark + escape).replace(quoteMark, quoteMark + quote) + quote;
    }

    @Override
    public byte[] header(List<String> names) {
        return print(new ArrayList<>(names));
    }

    @Override
    public boolean mergesEmptyAndNull() {
        return false;
    }

    @Override
    public String advice() {
        return "Change the value in the query, or store the table as ORC, Parquet or JSON. OpenCSV holds NULL only at the"
                + " end of a row: elsewhere, write COALESCE(column, '').";
    }

    @Override
    public Charset charset() {
        return charset;
    }
}
