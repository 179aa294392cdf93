package dev.skep.hiveql.translate;

import dev.skep.hiveql.function.Builtins;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.tree.Expr;
import dev.skep.hiveql.tree.Name;
import dev.skep.hiveql.tree.Relation;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Types;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Translates the tables, subqueries and lateral views of a FROM clause. */
public record Sources(Queries queries) {
    static final String LATERAL = "LATERAL TABLE(";

    From of(@Nullable Relation relation, @Nullable Expr where) {
        Translation translation = queries.translation();
        if (relation == null) {
            return single("(VALUES (0)) AS " + translation.newAlias() + " (c0)", List.of(), List.of());
        }
        if (relation instanceof Relation.Table table) {
            Name own = table.path().get(table.path().size() - 1);
            NamedQuery named = table.path().size() == 1 ? queries.named().get(own.lowerCase()) : null;
            return named == null
                    ? table(table)
                    : derived(
                            named.plan(),
                            Objects.requireNonNullElse(table.alias(), own).lowerCase());
        }
        if (relation instanceof Relation.Derived derived) {
            return derived(
                    queries.renamed(queries.plan(derived.query()), derived.columns()),
                    derived.alias() == null ? "" : derived.alias().lowerCase());
        }
        if (relation instanceof Relation.Lateral lateral) {
            return lateral(of(lateral.input(), null), lateral.view());
        }
        return new Joins(queries).of((Relation.Joins) relation, where);
    }

    From table(Relation.Table written) {
        Translation translation = queries.translation();
        TranslationContext.Table table = translation.table(written.path());
        translation.expand(written, table);
        String alias = translation.newAlias();
        String name = Objects.requireNonNullElse(
                        written.alias(), written.path().get(written.path().size() - 1))
                .lowerCase();
        return single(
                table.sql() + written.hint() + " AS " + alias,
                table.columns().stream()
                        .map(column -> new Columns.Column(name, column.name().toLowerCase(Locale.ROOT), () -> {
                            String sql = Sql.column(alias, column.name());
                            Value value =
                                    new Value(column.held() ? sql : Value.cast(sql, typeOf(column)), typeOf(column));
                            return readsAsName(table, column)
                                    ? DefaultPartition.named(new Calls(translation), value)
                                    : value;
                        }))
                        .toList(),
                List.of());
    }

    /** A stream keeps the NULL, since its savepoints depend on its plan. */
    private boolean readsAsName(TranslationContext.Table table, TranslationContext.Column column) {
        TranslationContext environment = queries.translation().environment;
        return table.partitionKeys().contains(column.name())
                && Types.isText(typeOf(column))
                && !environment.isStreaming()
                && environment.hasDefaultPartition(table, column.name());
    }

    static Type typeOf(TranslationContext.Column column) {
        if (column.type() == null) {
            throw new Misuse("%s is %s, for which Hive has no type; cast it in a view of Flink's dialect"
                    .formatted(column.name(), column.flinkType()));
        }
        return column.type();
    }

    private From derived(Plan plan, String name) {
        String alias = queries.translation().newAlias();
        List<Value> values = plan.values(alias);
        return single(
                plan.as(alias),
                IntStream.range(0, values.size())
                        .mapToObj(i ->
                                new Columns.Column(name, plan.columns().get(i).name(), () -> values.get(i)))
                        .toList(),
                plan.sortings(alias));
    }

    private From single(String sql, List<Columns.Column> columns, List<Sorting> order) {
        return new From(sql, new Columns(queries.translation(), columns), List.of(), order, false);
    }

    From lateral(From input, Relation.View view) {
        Translation translation = queries.translation();
        Calls calls = new Calls(translation);
        String name = view.function().name();
        List<Value> arguments =
                new Expressions(queries, input.columns()).of(view.function().operands());
        // The function makes the row of nulls itself, since Flink moves later filters into an outer join's condition.
        Calls.Call call = translation.at(view.function().offset(), () -> {
            if (calls.kindOf(name) != Kind.TABLE) {
                throw new Misuse(name + " makes no rows");
            }
            return calls.named(name, arguments, view.outer() ? Builtins.OUTER : "");
        });
        List<Type.Field> fields = ((Type.Struct) ((Type.ArrayOf) call.result()).element()).fields();
        Plan plan = queries.renamed(
                new Plan(
                        "",
                        fields.stream()
                                .map(field -> new Plan.Output(field.name(), field.type(), false))
                                .toList(),
                        List.of()),
                view.columns());
        String alias = translation.newAlias();
        List<Value> values = plan.values(alias);
        String table = LATERAL
                + "%s) AS %s (%s)"
                        .formatted(
                                call.value().sql(),
                                alias,
                                IntStream.range(0, values.size())
                                        .mapToObj(i -> "c" + i)
                                        .collect(Collectors.joining(", ")));
        Columns added = new Columns(
                translation,
                IntStream.range(0, values.size())
                        .mapToObj(i -> new Columns.Column(
                                view.alias().lowerCase(), plan.columns().get(i).name(), () -> values.get(i)))
                        .toList());
        return new From(
                input.sql() + "\nCROSS JOIN " + table,
                input.columns().and(added),
                input.conditions(),
                input.order(),
                true);
    }
}
