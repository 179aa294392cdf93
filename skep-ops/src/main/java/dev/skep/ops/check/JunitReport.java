package dev.skep.ops.check;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/** Results in the XML that CI servers show. */
public final class JunitReport {
    private JunitReport() {}

    public static String of(List<CheckResult> results) {
        Map<CheckResult.Status, Long> counts =
                results.stream().collect(Collectors.groupingBy(CheckResult::status, Collectors.counting()));
        return String.format(
                Locale.ROOT,
                """
                <?xml version="1.0" encoding="UTF-8"?>
                <testsuite name="skep check" tests="%d" failures="%d" errors="%d" skipped="%d">
                %s</testsuite>
                """,
                results.size(),
                counts.getOrDefault(CheckResult.Status.FAIL, 0L),
                counts.getOrDefault(CheckResult.Status.ERROR, 0L),
                counts.getOrDefault(CheckResult.Status.WAITING, 0L),
                results.stream().map(JunitReport::testCase).collect(Collectors.joining()));
    }

    private static String testCase(CheckResult result) {
        String message = StringEscapeUtils.escapeXml10(result.message());
        String body =
                switch (result.status()) {
                    case PASS -> "<system-out>" + message + "</system-out>";
                    case FAIL -> "<failure message=\"" + message + "\"/>";
                    case ERROR -> "<error message=\"" + message + "\"/>";
                    case WAITING -> "<skipped message=\"" + message + "\"/>";
                };
        return "  <testcase classname=\"%s\" name=\"%s\">%s</testcase>\n"
                .formatted(
                        StringEscapeUtils.escapeXml10(result.subject().isEmpty() ? result.kind() : result.subject()),
                        StringEscapeUtils.escapeXml10(result.check()),
                        body);
    }
}
