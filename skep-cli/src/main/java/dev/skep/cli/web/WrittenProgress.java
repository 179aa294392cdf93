package dev.skep.cli.web;

import dev.skep.cli.output.Interruption;
import dev.skep.cli.output.Secrets;
import dev.skep.cli.run.Caller;
import java.io.PrintWriter;
import java.io.Writer;

/** The caller of one part of the server's work, which has its own progress and is stopped by itself. */
public record WrittenProgress(PrintWriter lines, Interruption interruption) implements Caller {
    public WrittenProgress(Writer lines) {
        this(new PrintWriter(lines, true), new Interruption());
    }

    @Override
    public void progress(String line) {
        lines.println(Secrets.hide(line));
    }
}
