package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Printer;
import dev.skep.core.ErrorCode;
import dev.skep.local.Services;
import dev.skep.sql.SqlSession;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.script.SourceText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jline.reader.Candidate;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.slf4j.LoggerFactory;

/** The prompt of {@code skep sql}. An error ends the statement, and the session goes on. */
final class Shell {
    private static final Set<String> EXITS = Set.of("exit", "quit");
    private static final String HELP = "help";
    private static final String GUIDE = "End a statement with ';'. Tab completes, Ctrl-C cancels, and 'exit' leaves.";
    private static final String WORD_BREAKS = "(),;=`";

    private final Console console;
    private final Services services;
    private final Path history;
    private final SqlSession session;
    private final Printer printer;
    private final boolean verbose;

    Shell(CommandContext context, SqlSession session, boolean verbose) {
        this.console = context.console();
        this.services = context.services();
        this.history = context.home().runs().resolve(".history");
        this.session = session;
        this.printer = context.printer();
        this.verbose = verbose;
    }

    void run() {
        try (Terminal terminal =
                TerminalBuilder.builder().encoding(StandardCharsets.UTF_8).build()) {
            run(terminal);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void run(Terminal terminal) {
        terminal.handle(Terminal.Signal.INT, signal -> console.interruption().request());
        // Closed here, so that a Ctrl-C while its jobs are being stopped does not end the process.
        try (session) {
            converse(lineReader(terminal));
        }
    }

    private void converse(LineReader lines) {
        console.progress(GUIDE);
        while (true) {
            try {
                String typed = lines.readLine("skep> ");
                if (EXITS.contains(bareWord(typed))) {
                    return;
                }
                if (bareWord(typed).equals(HELP)) {
                    console.progress(GUIDE);
                } else {
                    reportingErrors(session::checkJobs);
                    reportingErrors(
                            () -> session.executeInteractively(new SourceText("the input", typed), console, printer)
                                    .await());
                }
            } catch (UserInterruptException dropsTheLine) {
                // The next prompt is answer enough.
            } catch (EndOfFileException e) {
                return;
            }
        }
    }

    private void reportingErrors(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            // The next prompt is answer enough to Ctrl-C.
            if (Diagnosis.of(e).code() != ErrorCode.INTERRUPTED
                    || !console.interruption().isRequested()) {
                console.progress(ErrorReport.of(services.explain(e), verbose));
            }
        } catch (AssertionError e) {
            console.progress(ErrorReport.of(e, verbose));
        }
    }

    private static String bareWord(String typed) {
        return StringUtils.strip(typed, " \t\n;").toLowerCase(Locale.ROOT);
    }

    private LineReader lineReader(Terminal terminal) {
        return LineReaderBuilder.builder()
                .terminal(terminal)
                .parser(new StatementParser())
                .completer((lines, line, candidates) -> complete(line, candidates))
                .variable(LineReader.HISTORY_FILE, history)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "    > ")
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .option(LineReader.Option.INSERT_TAB, true)
                .build();
    }

    private void complete(ParsedLine line, List<Candidate> candidates) {
        try {
            for (String word :
                    session.complete(line.line().substring(0, line.cursor() - line.wordCursor()), line.word())) {
                candidates.add(new Candidate(word, word, null, null, null, null, !word.endsWith(".")));
            }
        } catch (RuntimeException e) {
            // The statement will report the same fault in its proper place.
            LoggerFactory.getLogger(Shell.class).info("No completions", e);
        }
    }

    /** Splits words for completion, and asks for more lines until the statement has ended. */
    private final class StatementParser extends DefaultParser {
        StatementParser() {
            setEscapeChars(null);
            setQuoteChars(new char[0]);
        }

        @Override
        public ParsedLine parse(String text, int cursor, ParseContext context) {
            String word = bareWord(text);
            boolean complete = word.isEmpty() || EXITS.contains(word) || word.equals(HELP);
            if (context == ParseContext.ACCEPT_LINE && !complete && !session.isComplete(text)) {
                throw new EOFError(-1, -1, "The statement goes on");
            }
            return super.parse(text, cursor, context);
        }

        @Override
        public boolean isDelimiterChar(CharSequence text, int index) {
            return super.isDelimiterChar(text, index) || WORD_BREAKS.indexOf(text.charAt(index)) >= 0;
        }
    }
}
