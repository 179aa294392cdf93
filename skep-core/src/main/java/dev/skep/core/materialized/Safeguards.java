package dev.skep.core.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.compact.HistoryClaims;
import dev.skep.core.ledger.TableLedger;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses the statements that would break a materialized table, whether they are about it or about what it reads. */
public final class Safeguards {
    /** What a statement does to a table's rows. A deletion is always allowed, since that is how old rows go. */
    public enum Write {
        ADD_OR_CHANGE,
        OVERWRITE
    }

    /** The properties that decide which rows the table has, or that were copied into its definition. */
    private static final Predicate<String> FIXED = Pattern.compile(Pattern.quote(MaterializedDefinition.PARAMETER)
                    + "|sink\\.primary-key|sink\\.version-column|hive\\.source-table|partition\\.fields\\..*")
            .asMatchPredicate();

    private Safeguards() {}

    /** Before a stored table, view or connector's table is replaced by a changed one, which may have another name. */
    public static void checkAlter(MetastoreConnection metastore, TableName name, TableDefinition changed) {
        TableDefinition stored = new Tables(metastore).get(name);
        boolean renamed = !name.equals(changed.name());
        if (MaterializedDefinition.of(stored).isPresent()) {
            if (renamed) {
                throw cannotAlter(name, "the name");
            }
            if (!columnsOf(stored).equals(columnsOf(changed))) {
                throw cannotAlter(name, "the columns");
            }
            Stream.concat(stored.parameters().keySet().stream(), changed.parameters().keySet().stream())
                    .filter(FIXED)
                    .filter(key -> !Objects.equals(
                            stored.parameters().get(key), changed.parameters().get(key)))
                    .findFirst()
                    .ifPresent(key -> {
                        throw cannotAlter(name, "'" + key + "'");
                    });
        }
        if (renamed) {
            // A table in full mode keeps no state, and reads whatever has the name at its next refresh.
            refuseIfRead(metastore, name, "rename " + name, MaterializedDefinition::continuous);
            return;
        }
        List<String> lost = stored.storage().columns().stream()
                .filter(column -> !columnsOf(changed).contains(describe(column)))
                .map(FieldDefinition::name)
                .toList();
        if (!lost.isEmpty()) {
            refuseIfRead(
                    metastore,
                    name,
                    "rename, retype or drop " + String.join(", ", lost) + " in " + name,
                    reader -> lost.stream().anyMatch(column -> mentions(reader, SqlText.name(column))));
        }
    }

    public static void checkDrop(MetastoreConnection metastore, TableDefinition stored) {
        TableName name = stored.name();
        if (MaterializedDefinition.of(stored).isPresent()) {
            refuseIfRead(metastore, name, "drop " + name, reader -> true);
        } else if (isFollowed(metastore, stored)) {
            refuseIfRead(metastore, name, "drop " + name, MaterializedDefinition::continuous);
        }
    }

    /** Far cheaper to learn than who follows it. */
    private static boolean isFollowed(MetastoreConnection metastore, TableDefinition stored) {
        try {
            return HiveTable.kindOf(stored) == HiveTable.Kind.FULL_ACID
                    && stored.storage().hasLocation()
                    && HistoryClaims.anyOn(
                            new Storage(metastore.settings()),
                            stored.name(),
                            stored.storage().location());
        } catch (IOException unreachable) {
            // A table whose storage is gone must still be droppable.
            return false;
        }
    }

    /** For a write that is neither the table's stream nor its refresh. */
    public static void checkWrite(HiveTable table, Write write) {
        Optional<MaterializedDefinition> definition = MaterializedDefinition.of(table.name(), table.parameters());
        if (definition.isEmpty()) {
            return;
        }
        if (write == Write.OVERWRITE) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "cannot overwrite or truncate the materialized table " + table.name(),
                    "The streams that read it could not follow. DELETE removes rows"
                            + (definition.get().canBeRecomputed()
                                    ? ", and ALTER MATERIALIZED TABLE " + table.name() + " REFRESH recomputes them."
                                    : ", and INSERT INTO adds them."));
        }
        // A table that lands a stream is the only record of its rows, so it is where they are corrected.
        if (definition.get().canBeRecomputed()) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "cannot add or change rows of the materialized table " + table.name(),
                    "Its query decides them. Change its sources, or give ALTER MATERIALIZED TABLE " + table.name()
                            + " REFRESH.");
        }
    }

    private static void refuseIfRead(
            MetastoreConnection metastore, TableName source, String action, Predicate<MaterializedDefinition> breaks) {
        Tables tables = new Tables(metastore);
        List<TableName> readers = TableLedger.targets(metastore).stream()
                .flatMap(target -> tables.find(target).flatMap(MaterializedDefinition::of).stream())
                .filter(reader -> reads(reader, source) && breaks.test(reader))
                .map(MaterializedDefinition::table)
                .toList();
        if (!readers.isEmpty()) {
            throw new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "cannot " + action + ", which feeds " + readers)
                    .withAdvice("Give DROP MATERIALIZED TABLE for those first, and create them again afterwards.");
        }
    }

    /** The query has each name in full, also that of a view or of another connector's table. */
    private static boolean reads(MaterializedDefinition reader, TableName source) {
        return reader.sources().hive().contains(source)
                || mentions(reader, SqlText.name(source))
                || Stream.concat(reader.sources().others().stream(), reader.sources().streams().stream())
                        .anyMatch(other -> other.toLowerCase(Locale.ROOT).endsWith(" " + source));
    }

    private static boolean mentions(MaterializedDefinition reader, String quoted) {
        return reader.query().toLowerCase(Locale.ROOT).contains(quoted);
    }

    private static List<String> columnsOf(TableDefinition table) {
        return table.storage().columns().stream().map(Safeguards::describe).toList();
    }

    private static String describe(FieldDefinition column) {
        return (column.name() + " " + column.type()).toLowerCase(Locale.ROOT);
    }

    private static SkepException cannotAlter(TableName name, String what) {
        return new SkepException(
                        ErrorCode.UNSUPPORTED_OPERATION, "cannot change " + what + " of the materialized table " + name)
                .withAdvice(
                        "SHOW CREATE MATERIALIZED TABLE " + name + " gives its statement.",
                        "Give DROP MATERIALIZED TABLE " + name + ", and then that statement with your change.");
    }
}
