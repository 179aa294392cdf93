package dev.skep.server.web;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.server.WrittenProgress;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.result.Cells;
import dev.skep.sql.result.Op;
import dev.skep.sql.result.OutputClosedException;
import dev.skep.sql.result.ResultReceiver;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** One action of the console, with the last result that it has given. An updating result is held as it now stands. */
final class Task {
    static final int MOST_ROWS = 10_000;
    static final int MOST_CHARACTERS = 4_000_000;
    private static final int MOST_PROGRESS = 20_000;

    /**
     * @param rows as text, since a page's numbers would round a long one; null if the page has this version
     * @param numeric for each column
     */
    record View(
            boolean running,
            long version,
            List<String> columns,
            List<Boolean> numeric,
            @Nullable List<List<@Nullable String>> rows,
            boolean cut,
            String progress,
            String error) {}

    private final StringWriter progress = new StringWriter();
    private final Caller console = new WrittenProgress(progress);
    private final List<List<@Nullable Object>> rows = new ArrayList<>();
    private List<String> columns = List.of();
    private long characters;
    private long version;
    private boolean cut;
    private boolean running = true;
    private String error = "";
    private Instant watched = Instant.now();

    void run(BiConsumer<Caller, ResultReceiver> action) {
        String failure = "";
        try {
            action.accept(console, this::begin);
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            failure = console.interruption().isRequested()
                            && e instanceof SkepException expected
                            && expected.code() == ErrorCode.INTERRUPTED
                    ? "Cancelled."
                    : ErrorReport.of(e, false);
        } finally {
            synchronized (this) {
                error = failure;
                running = false;
            }
        }
    }

    private synchronized ResultReceiver.Rows begin(List<String> names) {
        columns = names;
        rows.clear();
        characters = 0;
        version++;
        int width = names.size();
        return row -> add(row, width);
    }

    private synchronized void add(List<? extends @Nullable Object> given, int width) {
        Op op = given.get(0) instanceof Op first ? first : null;
        if (op != null && columns.size() == width) {
            columns = columns.subList(1, width);
        }
        List<@Nullable Object> row = new ArrayList<>(given.subList(op == null ? 0 : 1, width));
        long size = row.stream()
                .mapToLong(cell -> cell == null ? 1 : 1 + Cells.plain(cell).length())
                .sum();
        version++;
        if (op != null && op.symbol().startsWith("-")) {
            characters -= rows.remove(row) ? size : 0;
        } else if (rows.size() == MOST_ROWS || characters + size > MOST_CHARACTERS) {
            cut = true;
            throw new OutputClosedException(new IOException("The result is too large for the console"));
        } else {
            rows.add(row);
            characters += size;
        }
    }

    synchronized View view(long known) {
        watched = Instant.now();
        return new View(
                running,
                version,
                columns,
                IntStream.range(0, columns.size())
                        .mapToObj(column -> rows.stream().anyMatch(row -> row.get(column) instanceof Number))
                        .toList(),
                known == version ? null : rows.stream().map(Task::texts).toList(),
                cut,
                StringUtils.right(progress.toString(), MOST_PROGRESS),
                error);
    }

    private static List<@Nullable String> texts(List<@Nullable Object> row) {
        List<@Nullable String> texts = new ArrayList<>();
        row.forEach(cell -> texts.add(cell == null ? null : Cells.plain(cell)));
        return texts;
    }

    /** With the mark by which Excel knows UTF-8. */
    synchronized String csv() {
        return Stream.<List<? extends @Nullable Object>>concat(Stream.of(columns), rows.stream())
                .map(row -> row.stream().map(Cells::csv).collect(Collectors.joining(",", "", "\n")))
                .collect(Collectors.joining("", "\uFEFF", ""));
    }

    void cancel() {
        console.interruption().cancel();
    }

    synchronized boolean isRunning() {
        return running;
    }

    synchronized Instant watched() {
        return watched;
    }
}
