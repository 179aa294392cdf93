package dev.skep.cli.output;

import dev.skep.sql.result.Cells;
import dev.skep.sql.result.ResultReceiver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** A framed table. Rows are held back to find the widths, which grow later rather than cut a value. */
final class TableResult implements ResultReceiver.Rows {
    private static final int ROWS_HELD = 1000;

    private record Cell(String text, boolean alignRight) {}

    private final List<Cell> names;
    private final boolean header;
    private final Consumer<String> lines;
    private final int[] widths;
    private final List<List<Cell>> held = new ArrayList<>();
    private boolean begun;

    TableResult(List<String> columns, boolean header, Consumer<String> lines) {
        this.header = header;
        this.lines = lines;
        this.widths = new int[columns.size()];
        this.names = header ? measure(columns) : List.of();
    }

    @Override
    public void add(List<? extends @Nullable Object> row) {
        held.add(measure(row));
        if (held.size() == ROWS_HELD) {
            pause();
        }
    }

    @Override
    public void pause() {
        if (!held.isEmpty()) {
            begin();
            held.forEach(this::print);
            held.clear();
        }
    }

    @Override
    public void end() {
        pause();
        if (begun) {
            rule();
        } else if (header) {
            begin();
        }
    }

    private List<Cell> measure(List<? extends @Nullable Object> row) {
        List<Cell> cells = new ArrayList<>();
        for (Object value : row) {
            String text = Cells.table(value);
            widths[cells.size()] = Math.max(widths[cells.size()], width(text));
            cells.add(new Cell(text, value instanceof Number));
        }
        return cells;
    }

    private void begin() {
        if (!begun) {
            begun = true;
            rule();
            if (header) {
                print(names);
                rule();
            }
        }
    }

    private void rule() {
        lines.accept(Arrays.stream(widths)
                .mapToObj(width -> "-".repeat(width + 2))
                .collect(Collectors.joining("+", "+", "+")));
    }

    private void print(List<Cell> row) {
        lines.accept(IntStream.range(0, widths.length)
                .mapToObj(column -> pad(row.get(column), widths[column]))
                .collect(Collectors.joining(" | ", "| ", " |")));
    }

    private static String pad(Cell cell, int width) {
        String padding = " ".repeat(width - width(cell.text()));
        return cell.alignRight() ? padding + cell.text() : cell.text() + padding;
    }

    /** The columns of a terminal that the text takes. */
    private static int width(String text) {
        return text.codePoints().map(c -> Math.max(0, WCWidth.wcwidth(c))).sum();
    }
}
