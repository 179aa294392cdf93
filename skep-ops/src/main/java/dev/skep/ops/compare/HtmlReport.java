package dev.skep.ops.compare;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** Verdicts as one page, which loads nothing and runs no script. */
public final class HtmlReport {
    private static final String PAGE = """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>%1$s</title>
            <style>
            body { font: 15px system-ui, sans-serif; margin: 2em; color: #222; background: #fff }
            table { border-collapse: collapse; margin-bottom: 2em }
            th, td { border-bottom: 1px solid #ccc; padding: .35em .8em; text-align: left; vertical-align: top }
            td { white-space: pre-wrap }
            .different, .failed { background: #fde3e1 } .live, .fixed { background: #fdf3d4 }
            </style></head>
            <body><h1>%1$s</h1><p>Compared at %2$s.</p>
            %3$s</body></html>
            """;

    private HtmlReport() {}

    /** The function gives the text of a value. */
    public static String of(List<Verdict> verdicts, Instant time, Function<Object, String> text) {
        StringBuilder body = new StringBuilder("<table>\n");
        body.append(row(
                "th",
                "",
                Stream.of(
                        "Table",
                        "Partition",
                        "State",
                        "Rows",
                        "Missing",
                        "Extra",
                        "Different",
                        "By column",
                        "Late",
                        "Note")));
        verdicts.stream()
                .sorted(Comparator.comparing(verdict -> !verdict.isFault()))
                .forEach(verdict -> {
                    ComparisonResult found = verdict.findings();
                    body.append(row(
                            "td",
                            verdict.state().toString(),
                            Stream.of(
                                    verdict.table(),
                                    verdict.partition(),
                                    verdict.state(),
                                    found.rows(),
                                    found.missing(),
                                    found.extra(),
                                    found.different(),
                                    found.byColumn().isEmpty() ? "" : text.apply(found.byColumn()),
                                    verdict.late(),
                                    verdict.note())));
                });
        body.append("</table>\n");
        for (Verdict verdict : verdicts) {
            if (!verdict.findings().samples().isEmpty()) {
                body.append("<h2>")
                        .append(StringEscapeUtils.escapeHtml4(verdict.table() + " " + verdict.partition()))
                        .append("</h2>\n<table>\n")
                        .append(row("th", "", Stream.of("Row is", "Key", "Actual", "Expected")));
                verdict.findings()
                        .samples()
                        .forEach(sample -> body.append(row(
                                "td",
                                "",
                                Stream.concat(
                                        Stream.of(sample.kind()),
                                        Stream.of(sample.key(), sample.actual(), sample.expected())
                                                .map(values -> values.isEmpty() ? "" : text.apply(values))))));
                body.append("</table>\n");
            }
        }
        long faults = verdicts.stream()
                .filter(Verdict::isFault)
                .map(Verdict::table)
                .distinct()
                .count();
        String title = faults == 0 ? "No differences" : "Tables that differ or failed: " + faults;
        return PAGE.formatted(title, time.truncatedTo(ChronoUnit.SECONDS), body);
    }

    private static String row(String cell, String style, Stream<?> values) {
        return values.map(value ->
                        "<%1$s>%2$s</%1$s>".formatted(cell, StringEscapeUtils.escapeHtml4(String.valueOf(value))))
                .collect(Collectors.joining("", "<tr class=\"" + style + "\">", "</tr>\n"));
    }
}
