package dev.skep.hiveql.translate;

import dev.skep.hiveql.Quoting;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.tree.Command.Action;
import dev.skep.hiveql.tree.Expr;
import dev.skep.hiveql.tree.Name;
import dev.skep.hiveql.tree.Query;
import dev.skep.hiveql.tree.Relation;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Translates the statements that write rows. A value gets its column's type as Hive gives it: cut, rounded or null. */
record Writes(Translation translation) {
    String insert(Command.Insert insert) {
        translation.beginInsert();
        TranslationContext.Table table = translation.table(insert.table());
        List<String> statics = new ArrayList<>();
        List<TranslationContext.Column> open = new ArrayList<>(table.columns().stream()
                .filter(TranslationContext.Column::writable)
                .toList());
        List<String> keys = new ArrayList<>();
        insert.partition().forEach((key, value) -> {
            TranslationContext.Column column = column(open, key);
            if (!table.partitionKeys().contains(column.name())) {
                throw translation.error(key.offset(), key.text() + " is not a partition key of this table");
            }
            keys.add(column.name());
            value.ifPresent(text -> {
                open.remove(column);
                statics.add(Quoting.flinkName(column.name()) + " = " + partitionValue(column, key, text));
            });
        });
        int offset = insert.table().get(0).offset();
        if (!keys.isEmpty()
                && !(keys.size() == table.partitionKeys().size()
                        && (statics.size() == keys.size() || keys.equals(table.partitionKeys())))) {
            throw translation.error(
                    offset,
                    "PARTITION must name the table's keys in their order: " + String.join(", ", table.partitionKeys()));
        }
        List<TranslationContext.Column> given = insert.columns().isEmpty() ? open : distinct(open, insert.columns());
        requireNoDefaults(
                table, open.stream().filter(column -> !given.contains(column)).toList(), offset);
        Queries queries = new Queries(translation);
        Plan plan = translation.at(
                offset,
                () -> insert.query() instanceof Query.Values values
                        ? queries.values(
                                values, given.stream().map(Sources::typeOf).toList())
                        : queries.plan(insert.query()));
        if (plan.columns().size() != given.size()) {
            throw translation.error(
                    insert.query().offset(),
                    "the query has %d columns for these %d: %s"
                            .formatted(
                                    plan.columns().size(),
                                    given.size(),
                                    given.stream()
                                            .map(TranslationContext.Column::name)
                                            .collect(Collectors.joining(", "))));
        }
        String alias = translation.newAlias();
        List<Value> values = plan.values(alias);
        // A row that is replaced by its key keeps the columns that are left out.
        boolean listed = given.size() < open.size() && !insert.overwrite() && translation.environment.hasKey(table);
        List<TranslationContext.Column> written =
                listed ? open.stream().filter(given::contains).toList() : open;
        String names = written.stream()
                .map(column -> Quoting.flinkName(column.name()))
                .collect(Collectors.joining(", ", " (", ")"));
        List<String> items = written.stream()
                .map(column ->
                        fitted(given.contains(column) ? values.get(given.indexOf(column)) : Value.NULL, column, offset))
                .toList();
        return "INSERT " + (insert.overwrite() ? "OVERWRITE " : "INTO ") + table.sql()
                + (statics.isEmpty() ? "" : " PARTITION (" + String.join(", ", statics) + ")")
                + (listed ? names : "") + "\n"
                + Sql.select(items, plan.as(alias));
    }

    private void requireNoDefaults(
            TranslationContext.Table table, List<TranslationContext.Column> leftOut, int offset) {
        Set<String> defaults = leftOut.isEmpty() ? Set.of() : translation.environment.columnsWithDefaults(table);
        for (TranslationContext.Column column : leftOut) {
            if (defaults.contains(column.name())) {
                throw translation.error(
                        offset, "the DEFAULT of " + column.name() + " is not supported; give it a value");
            }
        }
    }

    private String partitionValue(TranslationContext.Column column, Name key, String text) {
        Object value = translation
                .at(key.offset(), () -> new Calls(translation).convert(Value.of(text), Sources.typeOf(column)))
                .constant();
        boolean cut = Types.isText(Sources.typeOf(column))
                && !text.stripTrailing().equals(String.valueOf(value).stripTrailing());
        if (value == null || cut) {
            throw translation.error(
                    key.offset(),
                    "'%s' is not a value of %s, which is %s".formatted(text, key.text(), column.flinkType()));
        }
        return Quoting.flinkString(new Calls(translation).text(value));
    }

    private String fitted(Value value, TranslationContext.Column column, int offset) {
        try {
            String sql = new Calls(translation)
                    .convert(value, Sources.typeOf(column))
                    .sql();
            return column.held() ? sql : "CAST(" + sql + " AS " + column.flinkType() + ")";
        } catch (Misuse e) {
            throw translation.error(offset, "the column " + column.name() + ": " + e.getMessage());
        }
    }

    private List<TranslationContext.Column> distinct(List<TranslationContext.Column> columns, List<Name> names) {
        List<TranslationContext.Column> left = new ArrayList<>(columns);
        return names.stream()
                .map(name -> left.remove(left.indexOf(column(left, name))))
                .toList();
    }

    private TranslationContext.Column column(List<TranslationContext.Column> columns, Name name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name.text()))
                .findFirst()
                .orElseThrow(() -> translation.error(
                        name.offset(), "the table has no column " + name.text() + ", or it has a value already"));
    }

    String change(Command.Change change) {
        Queries queries = new Queries(translation).knowing(change.named());
        TranslationContext.Table table = translation.table(change.target().path());
        List<TranslationContext.Column> columns = table.columns();
        From target = new Sources(queries).table(change.target());
        Command.Source source = change.source();
        if (source == null) {
            Command.Clause clause = change.clauses().get(0);
            Expressions rows = new Expressions(queries, target.columns());
            return (clause.action() == Action.DELETE
                            ? "DELETE FROM " + target.sql()
                            : "UPDATE " + target.sql() + "\n" + assignments(clause, columns, rows))
                    + (clause.condition() == null
                            ? ""
                            : "\nWHERE " + rows.condition(clause.condition()).sql());
        }
        From other = new Sources(queries).of(source.relation(), null);
        if (other.joined() || !other.conditions().isEmpty()) {
            throw translation.error(source.on().offset(), "USING takes one table or one subquery");
        }
        Expressions rows = new Expressions(queries, target.columns().and(other.columns()));
        boolean inserts = change.clauses().stream().anyMatch(clause -> clause.action() == Action.INSERT);
        List<Columns> pruned = Joins.pruned(
                translation.release(),
                inserts ? Relation.Side.LEFT : Relation.Side.INNER,
                other.columns(),
                target.columns());
        StringBuilder sql = new StringBuilder("MERGE INTO " + target.sql() + "\nUSING " + other.sql() + "\nON "
                + rows.condition(source.on(), pruned).sql());
        for (Command.Clause clause : change.clauses()) {
            sql.append(clause.action() == Action.INSERT ? "\nWHEN NOT MATCHED" : "\nWHEN MATCHED")
                    .append(
                            clause.condition() == null
                                    ? ""
                                    : " AND "
                                            + rows.condition(clause.condition()).sql())
                    .append(" THEN ")
                    .append(
                            switch (clause.action()) {
                                case DELETE -> "DELETE";
                                case UPDATE -> "UPDATE " + assignments(clause, columns, rows);
                                case INSERT -> {
                                    Map<String, String> values = values(clause, columns, rows);
                                    requireNoDefaults(
                                            table,
                                            columns.stream()
                                                    .filter(column ->
                                                            !values.containsKey(Quoting.flinkName(column.name())))
                                                    .toList(),
                                            clause.offset());
                                    yield "INSERT (" + String.join(", ", values.keySet()) + ") VALUES ("
                                            + String.join(", ", values.values()) + ")";
                                }
                            });
        }
        return sql.toString();
    }

    private String assignments(Command.Clause clause, List<TranslationContext.Column> columns, Expressions rows) {
        return values(clause, columns, rows).entrySet().stream()
                .map(one -> one.getKey() + " = " + one.getValue())
                .collect(Collectors.joining(", ", "SET ", ""));
    }

    private Map<String, String> values(Command.Clause clause, List<TranslationContext.Column> all, Expressions rows) {
        List<TranslationContext.Column> columns = clause.columns().isEmpty() ? all : distinct(all, clause.columns());
        if (columns.size() != clause.values().size()) {
            throw translation.error(
                    clause.offset(),
                    "these are %d values for %d columns"
                            .formatted(clause.values().size(), columns.size()));
        }
        Map<String, String> values = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Expr value = clause.values().get(i);
            values.put(
                    Quoting.flinkName(columns.get(i).name()), fitted(rows.of(value), columns.get(i), value.offset()));
        }
        return values;
    }
}
