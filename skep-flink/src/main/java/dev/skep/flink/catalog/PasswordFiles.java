package dev.skep.flink.catalog;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.IO_FILE_BUFFER_SIZE_DEFAULT;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableDefinition;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a stored table's passwords out of the metastore, where anyone can read them. Each goes to a file in the database's
 * directory that only its owner can read, and the table's parameter names that file.
 */
public final class PasswordFiles {
    public static final FsPermission OWNER_ONLY = new FsPermission(FsAction.READ_WRITE, FsAction.NONE, FsAction.NONE);

    private static final Logger LOG = LoggerFactory.getLogger(PasswordFiles.class);
    private static final String SCHEME = "skep-password-file:";
    private static final String NAME = "_skep_password_";
    private static final Pattern REFERENCE = Pattern.compile(SCHEME + "(.+/" + NAME + "[-\\p{XDigit}]{36})");
    private static final StoredForm<Password> FORM = new StoredForm<>("a table's password", Password.class, 1);

    private static final Pattern PASSWORD_KEY = Pattern.compile(
            "(?i).*(passw(or)?d|pwd|secret|token|authorization|(secret|access|api|keystore)[-._]?key|user[-.]info)");

    /** The name of a secret, which Skep's commands fill in. */
    private static final Pattern SECRET = Pattern.compile("\\$\\{[^}]+}");

    /** In a URL or a JAAS entry. */
    private static final Pattern PASSWORD_WITHIN =
            Pattern.compile("(?i)(://[^/:@]*+:(?=[^/@]++@)|jdbc:oracle:\\w++:[^/@]++/(?=[^@]++@)"
                    + "|(passw(or)?d|pwd|secret|token)\\s*+=\\s*+[\"']?+)(?!\\$\\{)[^\"'&;\\s]");

    private static final Pattern HINT = Pattern.compile("(?s)/\\*\\+.*?\\*/");
    private static final Pattern HINTED_OPTION = Pattern.compile("'([^']*+)'\\s*+=\\s*+'((?:[^']|'')*+)'");

    record Password(@JsonProperty("value") String value) {}

    private final Storage storage;

    PasswordFiles(HiveSettings hive) {
        this.storage = new Storage(hive);
    }

    /** Whether an option holds a password itself, and not the name of a secret or a file. */
    public static boolean isPassword(String key, String value) {
        return !value.isBlank()
                && fileOf(value).isEmpty()
                && (PASSWORD_KEY.matcher(key).matches()
                        ? !SECRET.matcher(value).matches()
                        : PASSWORD_WITHIN.matcher(value).find());
    }

    /** For a query whose text goes to the metastore. */
    public static void requireNoneIn(String query) {
        HINT.matcher(query)
                .results()
                .flatMap(hint -> HINTED_OPTION.matcher(hint.group()).results())
                .filter(option -> isPassword(option.group(1), option.group(2)))
                .findFirst()
                .ifPresent(option -> {
                    throw new SkepException(
                                    ErrorCode.INVALID_OPTION,
                                    "the hint '%s' holds a password, and anyone can read a stored query"
                                            .formatted(option.group(1)))
                            .withAdvice("Make it an option of the table, or give a secret's name.");
                });
    }

    /** Anyone can describe or drop a table. To use it takes its passwords. */
    public static void requireFilledIn(Map<String, String> options) {
        options.forEach((key, value) -> fileOf(value).ifPresent(file -> {
            throw new SkepException(
                            ErrorCode.INVALID_OPTION,
                            "cannot read the table's '%s' from %s".formatted(key, file),
                            "That file is gone, or only the user who stored the table can read it.")
                    .withAdvice(
                            "Have its owner let you read it, or set the option anew, to a secret from skep.yaml if others use the table too.");
        }));
    }

    private static Optional<Path> fileOf(String value) {
        Matcher reference = REFERENCE.matcher(value);
        return reference.matches() ? Optional.of(new Path(reference.group(1))) : Optional.empty();
    }

    /**
     * The table as it is to be stored.
     *
     * @param before a password that has not changed keeps its file, and so the permissions that it has been given
     */
    TableDefinition moveOut(TableDefinition table, Map<String, String> before, String directory) {
        // A file has one table, with which it is deleted.
        table.parameters().forEach((key, value) -> {
            if (!value.equals(before.get(key))) {
                requireFilledIn(Map.of(key.replaceFirst("^flink\\.", ""), value));
            }
        });
        TableDefinition stored = table.copy();
        stored.parameters().replaceAll((key, value) -> {
            if (!FlinkTables.isOption(key) || !isPassword(key, value)) {
                return value;
            }
            String earlier = before.getOrDefault(key, "");
            return value.equals(read(earlier)) ? earlier : write(directory, value);
        });
        return stored;
    }

    /** The table with those of its passwords that this user can read. */
    TableDefinition fillIn(TableDefinition stored) {
        TableDefinition table = stored.copy();
        table.parameters()
                .replaceAll((key, value) -> Optional.ofNullable(read(value)).orElse(value));
        return table;
    }

    /** Deletes the files that only the first parameters name. One that this user cannot read is another's. */
    void deleteUnused(Map<String, String> before, Map<String, String> now) {
        for (String value : before.values()) {
            if (!now.containsValue(value) && read(value) != null) {
                try {
                    storage.delete(fileOf(value).orElseThrow());
                } catch (IOException e) {
                    LOG.warn("Could not delete {}: {}", value, e.toString());
                }
            }
        }
    }

    private String write(String directory, String password) {
        Path file = new Path(directory, NAME + UUID.randomUUID());
        try {
            FileSystem files = storage.of(file);
            try (OutputStream out = files.create(
                    file,
                    OWNER_ONLY,
                    false,
                    IO_FILE_BUFFER_SIZE_DEFAULT,
                    files.getDefaultReplication(file),
                    files.getDefaultBlockSize(file),
                    null)) {
                out.write(FORM.write(new Password(password)));
            }
            storage.syncNames(file.getParent());
        } catch (IOException e) {
            throw Storage.failed("keep a table's password in " + directory, e);
        }
        return SCHEME + file;
    }

    /** Null unless the value names a file that can be read. */
    private @Nullable String read(String value) {
        Optional<Path> file = fileOf(value);
        try {
            return file.isEmpty() ? null : FORM.read(storage.read(file.get())).value();
        } catch (IOException e) {
            // A parser's message could quote the password.
            LOG.warn(
                    "Cannot read a table's password from {}: {}",
                    file.get(),
                    e.getClass().getSimpleName());
            return null;
        }
    }
}
