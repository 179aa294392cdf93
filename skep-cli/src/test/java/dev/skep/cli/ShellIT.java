package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Format;
import dev.skep.cli.output.Printer;
import dev.skep.jobs.Interruption;
import dev.skep.local.Home;
import dev.skep.sql.SqlSession;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;

class ShellIT extends WithHome {
    private static final String PREVIOUS_LINE = "\u0010";

    private final StringWriter err = new StringWriter();

    @Test
    void shellCompletesNamesSurvivesErrorsAndRemembersAcrossSessions() throws IOException {
        sql("CREATE TABLE ${t} (passengers INT); INSERT INTO ${t} VALUES (3)");

        String first = type("SELEC 1;\nSELECT * FROM " + name.substring(0, 7) + "\t\nWHERE passe\t> 0;\n");
        String second = type(PREVIOUS_LINE + "\nexit\nSELECT 'too late';\n");

        assertThat(err.toString()).containsOnlyOnce("error[INVALID_SQL]");
        assertThat(first).isEqualTo("3\n");
        assertThat(second).isEqualTo("3\n");
    }

    private String type(String keys) throws IOException {
        StringWriter out = new StringWriter();
        Console console = new Console(
                InputStream.nullInputStream(),
                out,
                new PrintWriter(err),
                true,
                directory,
                Map.of(),
                new Interruption());
        try (CommandContext context = new CommandContext(
                        Home.open(HOME), Optional.empty(), console, new Printer(out, Format.TSV, false));
                SqlSession session = new SqlSession(context.workspace(), new SessionOptions().config(), console);
                Terminal terminal = new DumbTerminal(
                        "test",
                        "xterm",
                        new ByteArrayInputStream(keys.getBytes(StandardCharsets.UTF_8)),
                        OutputStream.nullOutputStream(),
                        StandardCharsets.UTF_8)) {
            session.connect();
            new Shell(context, session, false).run(terminal);
        }
        return out.toString();
    }
}
