package dev.skep.cli.output;

import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.Secrets;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * All that a command takes from the process that it runs in.
 *
 * @param out results, and nothing else
 * @param err progress and errors
 * @param interactive whether a person types the input and reads the output
 */
public record Console(
        InputStream in,
        Writer out,
        PrintWriter err,
        boolean interactive,
        Path workingDirectory,
        Map<String, String> environment,
        Interruption interruption)
        implements Caller {

    @Override
    public void progress(String line) {
        err.println(Secrets.hide(line));
        err.flush();
    }

    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }
}
