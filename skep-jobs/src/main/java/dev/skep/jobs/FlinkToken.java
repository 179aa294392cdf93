package dev.skep.jobs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;

/**
 * The secret that the embedded Flink asks of every call.
 *
 * <ul>
 *   <li>It is new at each start, so a program that takes over the port of a dead Flink learns nothing of use.
 *   <li>Its file is named after the port, so a client that still has an earlier port finds no token to send there.
 *   <li>Options name only the directory. The secret is read for each request, and so reaches no job and no log.
 * </ul>
 *
 * @param directory one that only the home's owner can enter, and that is emptied at each start of Flink
 */
public record FlinkToken(Path directory) {
    private static final ConfigOption<String> DIRECTORY =
            ConfigOptions.key("skep.embedded-flink.directory").stringType().noDefaultValue();

    private static final int RANDOM_BYTES = 24;

    /** Empty unless the options are those of the embedded Flink, or of one of its clients. */
    public static Optional<FlinkToken> in(Configuration options) {
        return options.getOptional(DIRECTORY).map(Path::of).map(FlinkToken::new);
    }

    public void addTo(Configuration options) {
        options.set(DIRECTORY, directory.toString());
    }

    /** Makes the secret of a Flink that is about to listen on that port. */
    public void create(int port) throws IOException {
        byte[] random = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(random);
        // A temporary file is owner-only from the start.
        Path draft = Files.createTempFile(directory, ".draft", "");
        Files.move(
                Files.writeString(draft, HexFormat.of().formatHex(random)), file(port), StandardCopyOption.ATOMIC_MOVE);
    }

    /** The value of the header {@code Authorization}. Empty for another port, or for an earlier release's Flink. */
    public Optional<String> authorization(int port) {
        try {
            return Optional.of("Bearer " + Files.readString(file(port)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the embedded Flink's token. Only the home's owner can.", e);
        }
    }

    private Path file(int port) {
        return directory.resolve("token-" + port);
    }
}
