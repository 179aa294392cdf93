package dev.skep.jobs.store;

import dev.skep.jobs.store.NumberedFile.Kind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A log in storage that cannot append. A writer replaces its own last part with a longer one, or begins the next. */
final class SharedLog {
    private static final int PART_CHARACTERS = 16 * 1024;
    private static final int MOST_PARTS = 64;

    private final Folder folder;
    private @Nullable NumberedFile own;
    private String ownText = "";

    SharedLog(Folder folder) {
        this.folder = folder;
    }

    synchronized void append(String text) throws IOException {
        List<NumberedFile> parts = NumberedFile.among(folder.names());
        Optional<NumberedFile> last = parts.stream().reduce((older, newer) -> newer);
        Optional<NumberedFile> extended = last.filter(part -> part.equals(own) && ownText.length() < PART_CHARACTERS);
        NumberedFile part = extended.map(shorter -> shorter.sibling(Kind.LOG, shorter.number() + 1))
                .orElseGet(() -> new NumberedFile(
                        Kind.LOG, last.map(NumberedFile::generation).orElse(0L) + 1, NumberedFile.newToken(), 0));
        String whole = extended.isPresent() ? ownText + text : text;
        folder.create(part.name(), whole.getBytes(StandardCharsets.UTF_8));
        own = part;
        ownText = whole;
        for (NumberedFile old : parts) {
            if (old.token().equals(part.token()) || old.generation() <= part.generation() - MOST_PARTS) {
                folder.delete(old.name());
            }
        }
    }

    String read() throws IOException {
        while (true) {
            Map<String, NumberedFile> longest = new LinkedHashMap<>();
            NumberedFile.among(folder.names()).forEach(part -> longest.put(part.token(), part));
            StringBuilder log = new StringBuilder();
            boolean whole = true;
            for (NumberedFile part : longest.values()) {
                Optional<byte[]> bytes = folder.read(part.name());
                bytes.ifPresent(found -> log.append(new String(found, StandardCharsets.UTF_8)));
                whole &= bytes.isPresent() || folder.names().contains(part.name());
            }
            if (whole) {
                return log.toString();
            }
        }
    }
}
