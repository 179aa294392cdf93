package dev.skep.sql.compat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.flink.catalog.MetastoreCatalog;
import dev.skep.flink.data.RowFields;
import dev.skep.flink.data.RowIdColumn;
import dev.skep.flink.narrowing.FitsColumn;
import dev.skep.flink.narrowing.NarrowingCheck;
import dev.skep.flink.sink.SinkKeys;
import dev.skep.hiveql.statement.RowChange;
import dev.skep.hiveql.statement.Statement;
import dev.skep.sql.error.ForeignErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.Strings;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/**
 * Makes one INSERT of a MERGE or an UPDATE on a Hive table. Its query gives the new rows, and the ids of the rows that
 * they replace. Flink has no MERGE.
 *
 * <p>The source is read once, and each condition and value is evaluated at most once for a row. So a row takes one
 * clause even if these have RAND() in them.
 */
final class RowChanges implements AutoCloseable {
    private static final String FITS = "skep$fits";

    private final TableEnvironmentImpl planner;
    private final RowChange change;
    private final ContextResolvedTable table;
    private final List<Column> columns;
    private final EditedTable edited;

    private RowChanges(TableEnvironmentImpl planner, RowChange change, ContextResolvedTable table) {
        this.planner = planner;
        this.change = change;
        this.table = table;
        this.columns = table.getResolvedSchema().getColumns();
        this.edited = new EditedTable(planner.getCatalogManager(), table);
    }

    /** Empty for a statement that is left to Flink. */
    static Optional<RowChanges> of(TableEnvironmentImpl planner, Statement statement) {
        if (!(statement instanceof RowChange change)) {
            return Optional.empty();
        }
        CatalogManager catalogs = planner.getCatalogManager();
        Optional<ContextResolvedTable> table =
                catalogs.getTable(catalogs.qualifyIdentifier(UnresolvedIdentifier.of(change.target())));
        Optional<ContextResolvedTable> fullAcid =
                table.filter(found -> SinkKeys.isFullAcid(found.getTable().getOptions()));
        if (fullAcid.isEmpty() && change.source() != null) {
            String name = String.join(".", change.target());
            throw table.isEmpty()
                    ? new SkepException(ErrorCode.TABLE_NOT_FOUND, "there is no table " + name)
                    : new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot merge into " + name + ", which is not a full ACID table");
        }
        return fullAcid.map(found -> new RowChanges(planner, change, found));
    }

    ModifyOperation toInsert() {
        planner.dropTemporarySystemFunction(FITS);
        planner.createTemporarySystemFunction(FITS, FitsColumn.class);
        RowChange.Source source = change.source();
        String target = EditedTable.withIds(table.getIdentifier()).asSerializableString() + " AS "
                + SqlText.name(change.alias());
        if (source == null) {
            RowChange.Clause only = change.clauses().get(0);
            return edited.insert(query(
                    edit(only, target), target + " WHERE " + only.condition().orElse("TRUE")));
        }
        boolean inserts = change.clauses().stream().anyMatch(clause -> clause.action() == RowChange.Action.INSERT);
        String from =
                "%s %s JOIN %s ON %s".formatted(source.table(), inserts ? "LEFT" : "INNER", target, source.condition());
        // The first clause that fits a row takes it.
        String choice = change.clauses().stream()
                .map(clause ->
                        "WHEN %s THEN ROW(%s)".formatted(condition(clause), String.join(", ", edit(clause, from))))
                .collect(Collectors.joining(" ", "CASE ", " END AS edit"));
        Table chosen = query(List.of(choice), from);
        PlanText plan = PlanText.of(List.of(chosen.getQueryOperation()));
        if (plan.isCorrelated()) {
            return edited.insert(clauseByClause(from, plan));
        }
        DataType row = chosen.getResolvedSchema().getColumnDataTypes().get(0);
        return edited.insert(chosen.joinLateral(Expressions.call(new RowFields(row), Expressions.$("edit")))
                .dropColumns(Expressions.$("edit")));
    }

    private String condition(RowChange.Clause clause) {
        return "%s IS %s AND (%s)"
                .formatted(
                        own(RowIdColumn.ID),
                        clause.action() == RowChange.Action.INSERT ? "NULL" : "NOT NULL",
                        clause.condition().orElse("TRUE"));
    }

    /**
     * Flink cannot plan a correlated subquery below a table function. Each clause is then a query of its own, which gives
     * the same rows as long as nothing in the statement is random.
     */
    private Table clauseByClause(String from, PlanText plan) {
        List<RowChange.Clause> clauses = change.clauses();
        if (clauses.size() > 1 && plan.isRandom()) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "cannot evaluate a random function only once in a MERGE that also has a correlated subquery or a lateral join")
                    .withAdvice(
                            "Write the source's rows to a table first, with the random values, and merge from that.");
        }
        return IntStream.range(0, clauses.size())
                .mapToObj(index -> {
                    RowChange.Clause clause = clauses.get(index);
                    String notEarlier = clauses.subList(0, index).stream()
                            .filter(earlier -> (earlier.action() == RowChange.Action.INSERT)
                                    == (clause.action() == RowChange.Action.INSERT))
                            .map(earlier -> " AND (" + earlier.condition().orElse("TRUE") + ") IS NOT TRUE")
                            .collect(Collectors.joining());
                    return query(edit(clause, from), from + " WHERE " + condition(clause) + notEarlier);
                })
                .reduce(Table::unionAll)
                .orElseThrow();
    }

    /** What the sink takes for a row of this clause: its columns, the id of the row that goes, and whether to insert it. */
    private List<String> edit(RowChange.Clause clause, String from) {
        Map<String, String> given = valuesByColumn(clause);
        Set<String> named = Set.copyOf(given.keySet());
        if (clause.action() == RowChange.Action.INSERT
                && named.size() < columns.size()
                && table.getCatalog().orElse(null) instanceof MetastoreCatalog hive) {
            Constraints.requireNoDefaults(
                    hive.metastore(),
                    new TableName(
                            table.getIdentifier().getDatabaseName(),
                            table.getIdentifier().getObjectName()),
                    columns.stream()
                            .map(Column::getName)
                            .filter(column -> !named.contains(column))
                            .toList());
        }
        given.values().removeIf("NULL"::equalsIgnoreCase);
        Map<String, LogicalType> types = typesOf(given, from);

        List<String> values = new ArrayList<>();
        for (Column column : columns) {
            String value = given.get(column.getName());
            if (value != null) {
                values.add(fitted(value, Objects.requireNonNull(types.get(column.getName())), column));
            } else if (clause.action() == RowChange.Action.INSERT || named.contains(column.getName())) {
                values.add("CAST(NULL AS " + typeOf(column).asSerializableString() + ")");
            } else {
                values.add(own(column.getName()));
            }
        }
        values.add(own(RowIdColumn.ID));
        values.add(String.valueOf(clause.action() != RowChange.Action.DELETE));
        return values;
    }

    private Map<String, LogicalType> typesOf(Map<String, String> values, String from) {
        if (values.isEmpty()) {
            return Map.of();
        }
        List<String> select = values.entrySet().stream()
                .map(value -> "(" + value.getValue() + ") AS " + SqlText.name(value.getKey()))
                .toList();
        return query(select, from).getResolvedSchema().getColumns().stream()
                .collect(Collectors.toMap(Column::getName, RowChanges::typeOf));
    }

    private static LogicalType typeOf(Column column) {
        return column.getDataType().getLogicalType().copy(true);
    }

    private Table query(List<String> select, String from) {
        try {
            return planner.sqlQuery("SELECT %s FROM %s".formatted(String.join(", ", select), from));
        } catch (ValidationException | SqlParserException e) {
            throw new SkepException(ErrorCode.INVALID_SQL, ForeignErrors.complaintOf(e));
        }
    }

    private String own(String column) {
        return SqlText.name(change.alias()) + "." + SqlText.name(column);
    }

    private Map<String, String> valuesByColumn(RowChange.Clause clause) {
        List<String> all = columns.stream().map(Column::getName).toList();
        List<String> named = clause.columns().isEmpty() && !clause.values().isEmpty()
                ? all
                : clause.columns().stream()
                        .map(name -> Strings.CS
                                .removeStart(name, change.alias() + ".")
                                .toLowerCase(Locale.ROOT))
                        .toList();
        if (named.size() != clause.values().size()) {
            throw new SkepException(
                    ErrorCode.INVALID_SQL,
                    "the INSERT has %d values for the columns %s"
                            .formatted(clause.values().size(), named));
        }
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < named.size(); i++) {
            if (!all.contains(named.get(i))) {
                throw new SkepException(
                        ErrorCode.INVALID_SQL,
                        "%s has no column '%s'".formatted(name(), named.get(i)),
                        "Its columns are " + all + ".");
            }
            if (values.put(named.get(i), clause.values().get(i)) != null) {
                throw new SkepException(ErrorCode.INVALID_SQL, "the column " + named.get(i) + " is given two values");
            }
        }
        if (clause.action() == RowChange.Action.UPDATE) {
            SinkKeys.requireUntouched(name(), table.getResolvedTable(), named);
        }
        return values;
    }

    private String name() {
        return table.getIdentifier().toObjectPath().getFullName();
    }

    /** Each clause is checked and cast by itself. A CASE would first bring them to a common type, and could round. */
    private String fitted(String value, LogicalType from, Column column) {
        LogicalType to = typeOf(column);
        if (!LogicalTypeCasts.supportsImplicitCast(from, to)) {
            throw new SkepException(
                            ErrorCode.INVALID_SQL,
                            "the column %s of %s is %s, and its new value is %s"
                                    .formatted(column.getName(), name(), to, from))
                    .withAdvice("Cast the value.");
        }
        String label = table.getIdentifier().getObjectName() + "." + column.getName();
        boolean checkText = NarrowingCheck.checksText(planner.getConfig());
        String checked = NarrowingCheck.ifNarrowing(label, from, to, checkText).isEmpty()
                ? value
                : "%s(%s, %s, %s, %s)"
                        .formatted(
                                SqlText.name(FITS),
                                value,
                                SqlText.string(label),
                                SqlText.string(to.asSerializableString()),
                                checkText);
        return "CAST((%s) AS %s)".formatted(checked, to.asSerializableString());
    }

    @Override
    public void close() {
        edited.close();
        planner.dropTemporarySystemFunction(FITS);
    }
}
