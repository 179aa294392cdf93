package dev.skep.ops.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.Comparator;
import java.util.Optional;

/** Says why a materialized table is not being kept current. Takes no lock. */
public final class MaterializedFaults {
    private MaterializedFaults() {}

    /** Empty if the table is kept current, is suspended, or is an ordinary table. */
    public static Optional<String> faultOf(MetastoreConnection metastore, TableDefinition stored) {
        TableName name = stored.name();
        Optional<TableName> former = MaterializedDefinition.carriedBy(stored.parameters())
                .filter(definition -> !isUnder(metastore, definition.table(), definition.id()))
                .map(MaterializedDefinition::table);
        if (former.isPresent()) {
            SkepException renamed = renamed(former.get(), name);
            return Optional.of(renamed.summary() + " — " + String.join(" ", renamed.details()));
        }
        return MaterializedDefinition.of(stored)
                .flatMap(any -> MaterializedTable.find(metastore, name))
                .flatMap(MaterializedFaults::faultOf);
    }

    public static Optional<String> faultOf(MaterializedTable table) {
        if (table.definition().suspended()) {
            return Optional.empty();
        }
        return missingSource(table)
                .map(source -> "its source " + source + " has been dropped or renamed")
                .or(() -> table.progress().failure());
    }

    public static Optional<TableName> missingSource(MaterializedTable table) {
        return table.definition().sources().hive().stream()
                .filter(source -> new Tables(table.metastore()).find(source).isEmpty())
                .findFirst();
    }

    /** The new name of a renamed materialized table. Empty if it has been dropped. This may look at every table. */
    public static Optional<TableName> newNameOf(MetastoreConnection metastore, TableName former, String definition) {
        Tables tables = new Tables(metastore);
        return new Databases(metastore)
                .names().stream()
                        .filter(database ->
                                !database.equals(metastore.settings().systemDatabase()))
                        .sorted(Comparator.comparing(database -> !database.equals(former.database())))
                        .flatMap(database ->
                                tables.names(database).stream().map(table -> new TableName(database, table)))
                        .filter(name -> isUnder(metastore, name, definition))
                        .findFirst();
    }

    private static boolean isUnder(MetastoreConnection metastore, TableName name, String definition) {
        return new Tables(metastore)
                .find(name)
                .flatMap(stored -> MaterializedDefinition.carriedBy(stored.parameters()))
                .filter(found -> found.id().equals(definition))
                .isPresent();
    }

    public static SkepException renamed(TableName former, TableName now) {
        return new SkepException(
                        ErrorCode.TABLE_REPLACED,
                        "the materialized table %s has been renamed to %s, and is not kept current"
                                .formatted(former, now),
                        "It goes on where it was after ALTER TABLE %s RENAME TO %s.".formatted(now, former))
                .withAdvice(
                        "To keep it as an ordinary table, give this in Hive: ALTER TABLE %s UNSET TBLPROPERTIES ('%s')."
                                .formatted(now, MaterializedDefinition.PARAMETER));
    }
}
