package dev.skep.core.layout;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the name of a base, delta or delete delta says.
 *
 * @param statement the statement within the transaction, or {@link #NO_STATEMENT}
 * @param compactor the transaction of the Hive 4 compaction that made the directory, or 0
 */
public record AcidDirectory(Kind kind, long firstWriteId, long lastWriteId, int statement, long compactor) {
    public static final int NO_STATEMENT = -1;

    /** What Hive calls the compacted copy of a converted table that has had no write since. */
    private static final String BASE_OF_ORIGINALS = "base_" + Long.MIN_VALUE;

    private static final Pattern BASE = Pattern.compile("base_(\\d{1,18})(?:_v(\\d{1,18}))?");
    private static final Pattern DELTA =
            Pattern.compile("(delete_)?delta_(\\d{1,18})_(\\d{1,18})(?:_(\\d{1,9}))?(?:_v(\\d{1,18}))?");

    /** What a directory holds. */
    public enum Kind {
        BASE("base"),
        DELTA("delta"),
        DELETE_DELTA("delete_delta");

        private final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }
    }

    public AcidDirectory {
        if (firstWriteId < 0 || lastWriteId < firstWriteId) {
            throw new IllegalArgumentException(
                    "Write ids must be ascending: %d..%d".formatted(firstWriteId, lastWriteId));
        }
    }

    /** The directory for the rows that one transaction inserts. */
    public static AcidDirectory delta(long writeId) {
        return new AcidDirectory(Kind.DELTA, writeId, writeId, 0, 0);
    }

    public static AcidDirectory deleteDelta(long writeId) {
        return new AcidDirectory(Kind.DELETE_DELTA, writeId, writeId, 0, 0);
    }

    /** The directory for the rows of an overwrite. */
    public static AcidDirectory base(long writeId) {
        return new AcidDirectory(Kind.BASE, 0, writeId, NO_STATEMENT, 0);
    }

    public boolean covers(AcidDirectory other) {
        return firstWriteId <= other.firstWriteId && other.lastWriteId <= lastWriteId;
    }

    /** The first write id that the name shows. */
    public long firstOwnWriteId() {
        return kind == Kind.BASE ? lastWriteId : firstWriteId;
    }

    /** Empty for any other name. Hive reads such a directory as original data. */
    public static Optional<AcidDirectory> parse(String name) {
        Matcher base = BASE.matcher(name.replace(BASE_OF_ORIGINALS, "base_0"));
        if (base.matches()) {
            return Optional.of(
                    new AcidDirectory(Kind.BASE, 0, Long.parseLong(base.group(1)), NO_STATEMENT, number(base, 2, 0)));
        }
        Matcher delta = DELTA.matcher(name);
        if (delta.matches()) {
            return Optional.of(new AcidDirectory(
                    delta.group(1) == null ? Kind.DELTA : Kind.DELETE_DELTA,
                    Long.parseLong(delta.group(2)),
                    Long.parseLong(delta.group(3)),
                    (int) number(delta, 4, NO_STATEMENT),
                    number(delta, 5, 0)));
        }
        if (name.startsWith("base_") || name.startsWith("delta_") || name.startsWith("delete_delta_")) {
            throw new IllegalArgumentException("'" + name + "' is not the name of a base or a delta");
        }
        return Optional.empty();
    }

    private static long number(Matcher match, int group, long absent) {
        return match.group(group) == null ? absent : Long.parseLong(match.group(group));
    }

    public String name() {
        String ids = kind == Kind.BASE ? pad(lastWriteId, 7) : pad(firstWriteId, 7) + pad(lastWriteId, 7);
        return kind.prefix
                + ids
                + (statement == NO_STATEMENT ? "" : pad(statement, 4))
                + (compactor == 0 ? "" : String.format(Locale.ROOT, "_v%07d", compactor));
    }

    private static String pad(long number, int digits) {
        return String.format(Locale.ROOT, "_%0" + digits + "d", number);
    }
}
