package dev.skep.server.security;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** A token that only the home's owner can read. It stays the same, so that clients outlast a restart. */
public final class TokenFile {
    private static final int SHORTEST = 16;

    private TokenFile() {}

    /** The value of the variable if it has one, else the file's token, which is made if there is none. */
    public static String read(Path file, String variable, Optional<String> given) {
        try {
            if (given.isEmpty() && Files.notExists(file)) {
                // A temporary file is owner-only from the start, and a crash leaves no empty token.
                Path draft = Files.createTempFile(Files.createDirectories(file.resolveSibling("")), ".token", "");
                Files.move(Files.writeString(draft, random()), file, StandardCopyOption.ATOMIC_MOVE);
            }
            String token = (given.isPresent() ? given.get() : Files.readString(file)).strip();
            if (!token.matches("[!-~]{" + SHORTEST + ",}")) {
                throw new SkepException(
                                ErrorCode.INVALID_CONFIGURATION,
                                "a token needs at least " + SHORTEST + " ASCII characters, and no space")
                        .withAdvice("Check $" + variable + ", or delete " + file);
            }
            return token;
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot keep the token in " + file, e.toString());
        }
    }

    public static String random() {
        byte[] random = new byte[24];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }
}
