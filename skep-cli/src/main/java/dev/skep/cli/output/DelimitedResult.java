package dev.skep.cli.output;

import dev.skep.sql.result.ResultReceiver;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CSV and TSV. The header waits for the first row, so that a query that fails prints nothing. */
final class DelimitedResult implements ResultReceiver.Rows {
    private final List<String> columns;
    private final String separator;
    private final Function<@Nullable Object, String> cell;
    private final Consumer<String> lines;
    private boolean headerDue;

    DelimitedResult(
            List<String> columns,
            boolean header,
            String separator,
            Function<@Nullable Object, String> cell,
            Consumer<String> lines) {
        this.columns = columns;
        this.headerDue = header;
        this.separator = separator;
        this.cell = cell;
        this.lines = lines;
    }

    @Override
    public void add(List<? extends @Nullable Object> row) {
        printHeader();
        print(row);
    }

    @Override
    public void end() {
        printHeader();
    }

    private void printHeader() {
        if (headerDue) {
            headerDue = false;
            print(columns);
        }
    }

    private void print(List<? extends @Nullable Object> row) {
        lines.accept(row.stream().map(cell).collect(Collectors.joining(separator)));
    }
}
