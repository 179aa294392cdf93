package dev.skep.cli.output;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.result.Cells;
import dev.skep.sql.result.OutputClosedException;
import dev.skep.sql.result.ResultReceiver;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints results in the chosen format. */
public final class Printer implements ResultReceiver {

    private final Writer out;
    private final Format format;
    private final boolean header;

    public Printer(Writer out, Format format, boolean header) {
        this.out = out;
        this.format = format;
        this.header = header;
    }

    @Override
    public Rows begin(List<String> columns) {

        return switch (format) {
            case TABLE -> new TableResult(columns, header, this::line);
            case CSV -> new DelimitedResult(columns, header, ",", Cells::csv, this::line);
            case TSV -> new DelimitedResult(columns, header, "\t", Cells::tsv, this::line);
            case JSON -> row -> line(Cells.jsonObject(columns, row));
        };
    }

    @Override
    public void accept(List<String> columns, List<? extends List<? extends @Nullable Object>> rows) {
        if (format == Format.TABLE && isOneDocument(columns, rows)) {
            String.valueOf(rows.get(0).get(0)).lines().map(Cells::visible).forEach(this::line);
        } else {
            Rows result = begin(columns);
            rows.forEach(result::add);
            result.end();
        }
        flush();
    }

    /** Exactly as it is, in any format. */
    public void printText(String text) {
        line(text);
        flush();
    }

    /** A plan or a table's DDL, which reads better without a frame. */
    private static boolean isOneDocument(List<String> columns, List<? extends List<? extends @Nullable Object>> rows) {
        return columns.size() == 1
                && rows.size() == 1
                && rows.get(0).get(0) instanceof String text
                && text.contains("\n");
    }

    @Override
    public void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void line(String text) {
        try {
            out.append(text).append('\n');
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Java tells the reason of a failed write only in words. Any other reason than a closed pipe would lose rows unseen. */
    private static RuntimeException failure(IOException e) {
        String reason = String.valueOf(e.getMessage());
        return reason.contains("Broken pipe")
                ? new OutputClosedException(e)
                : new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot write the results: " + reason);
    }
}
