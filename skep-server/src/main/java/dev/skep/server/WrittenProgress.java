package dev.skep.server;

import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.Secrets;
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
