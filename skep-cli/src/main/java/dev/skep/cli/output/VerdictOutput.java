package dev.skep.cli.output;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ops.compare.ComparisonResult;
import dev.skep.ops.compare.HtmlReport;
import dev.skep.ops.compare.Verdict;
import dev.skep.sql.result.Cells;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A reconciliation's verdicts, as results and as a page. */
public final class VerdictOutput {
    private static final List<String> COLUMNS = List.of(
            "table", "partition", "state", "rows", "missing", "extra", "different", "by_column", "late", "note");

    private VerdictOutput() {}

    /** The samples are a last column, or for a person to read, a table of their own. */
    public static void print(List<Verdict> verdicts, Printer printer, Format format) {
        boolean apart = format == Format.TABLE;
        printer.accept(
                apart
                        ? COLUMNS
                        : Stream.concat(COLUMNS.stream(), Stream.of("samples")).toList(),
                verdicts.stream()
                        .map(verdict -> row(verdict).subList(0, COLUMNS.size() + (apart ? 0 : 1)))
                        .toList());
        List<List<Object>> samples = verdicts.stream()
                .flatMap(verdict -> verdict.findings().samples().stream()
                        .map(sample -> List.<Object>of(
                                verdict.table().toString(),
                                verdict.partition(),
                                sample.kind(),
                                sample.key(),
                                sample.actual(),
                                sample.expected())))
                .toList();
        if (apart && !samples.isEmpty()) {
            printer.accept(List.of("table", "partition", "kind", "key", "actual", "expected"), samples);
        }
    }

    private static List<Object> row(Verdict verdict) {
        ComparisonResult found = verdict.findings();
        return List.of(
                verdict.table().toString(),
                verdict.partition(),
                verdict.state().toString(),
                found.rows(),
                found.missing(),
                found.extra(),
                found.different(),
                found.byColumn(),
                verdict.late(),
                verdict.note(),
                found.samples().stream()
                        .map(sample -> new TreeMap<>(Map.<String, Object>of(
                                "kind",
                                sample.kind(),
                                "key",
                                sample.key(),
                                "actual",
                                sample.actual(),
                                "expected",
                                sample.expected())))
                        .toList());
    }

    public static void writePage(List<Verdict> verdicts, Path file) {
        try {
            Files.writeString(file, HtmlReport.of(verdicts, Instant.now(), Cells::plain));
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot write " + file, e.toString());
        }
    }
}
