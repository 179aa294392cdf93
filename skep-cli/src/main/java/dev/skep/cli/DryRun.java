package dev.skep.cli;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.error.StatementException;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks scripts against the catalog, each in a session of its own, and changes nothing. */
record DryRun(CommandContext context, SessionConfig config) {
    private static final Pattern SCRIPT = Pattern.compile("(?i).*\\.(sql|hql|q)");

    /** Lists every statement that would not run, in a script or in those of a folder. */
    void list(String given) {
        Path path = context.console().workingDirectory().resolve(given);
        List<Path> scripts = Files.isDirectory(path) ? scriptsIn(path) : List.of(path);
        List<List<Object>> problems = new ArrayList<>();
        for (Path script : scripts) {
            String name = script.equals(path)
                    ? given
                    : Path.of(given).resolve(path.relativize(script)).toString();
            List<StatementException> failures = new ArrayList<>();
            try {
                check(SourceText.read(script, name), step -> {}, failures::add);
            } catch (SkepException e) {
                if (e.code() != ErrorCode.UNREADABLE_FILE || script.equals(path)) {
                    throw e;
                }
                problems.add(List.of(name, 1, 1, firstLine(e)));
            }
            failures.sort(Comparator.comparingInt(failure -> failure.location().line()));
            failures.forEach(failure -> problems.add(
                    List.of(name, failure.location().line(), failure.location().column(), firstLine(failure))));
        }
        if (!problems.isEmpty()) {
            context.printer().accept(List.of("file", "line", "column", "problem"), problems);
            throw new SkepException(
                    ErrorCode.INVALID_SQL,
                    "%d of %d scripts would not run"
                            .formatted(
                                    problems.stream()
                                            .map(row -> row.get(0))
                                            .distinct()
                                            .count(),
                                    scripts.size()));
        }
        context.console()
                .progress("No problem in %d script%s".formatted(scripts.size(), scripts.size() == 1 ? "" : "s"));
    }

    private static String firstLine(Throwable failure) {
        return ErrorReport.of(failure, false).lines().findFirst().orElseThrow();
    }

    private static List<Path> scriptsIn(Path folder) {
        try (Stream<Path> files = Files.walk(folder)) {
            List<Path> scripts = files.filter(file -> Files.isRegularFile(file)
                            && SCRIPT.matcher(file.getFileName().toString()).matches())
                    .sorted()
                    .toList();
            if (scripts.isEmpty()) {
                throw new SkepException(ErrorCode.UNREADABLE_FILE, folder + " holds no .sql, .hql or .q file");
            }
            return scripts;
        } catch (IOException | UncheckedIOException e) {
            throw new SkepException(ErrorCode.UNREADABLE_FILE, e, "cannot list " + folder, e.toString());
        }
    }

    /** @param passed gets each statement that would run, in Flink SQL */
    void check(SourceText script, Consumer<Step> passed, Consumer<StatementException> failed) {
        try (SqlSession session = new SqlSession(context.workspace(), config, context.console())) {
            session.rehearse(script, passed, failed);
        }
    }
}
