package dev.skep.hiveql.translate;

import dev.skep.hiveql.tree.Expr;
import dev.skep.hiveql.tree.Query;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.tree.Type.Simple;
import dev.skep.hiveql.value.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the correlated subqueries of one SELECT as joins, since Flink's planner fails on many of them. A subquery's
 * rows are grouped by what ties them to an outer row, and the outer rows get their group by a LEFT JOIN.
 *
 * <p>Flink keeps the subqueries that it makes semi-joins of, those that use an outer row anywhere but in WHERE, and all
 * of a stream's, whose savepoints depend on the plan.
 */
final class Correlations {
    /** What Flink may turn into an OR. It makes no semi-join of that, and then loses the outer rows with a NULL. */
    private static final Pattern CHOICE = Pattern.compile("\\b(OR|CASE|DISTINCT|IN|NOT|EXISTS|SELECT)\\b");

    private final Queries queries;
    private final Translation translation;
    private final Calls calls;
    private final From from;
    private final List<Expr> conjuncts;
    private final Scope outer;
    private final StringBuilder joins = new StringBuilder();

    Correlations(Queries queries, From from, @Nullable Expr where) {
        this.queries = queries;
        this.translation = queries.translation();
        this.calls = new Calls(translation);
        this.from = from;
        this.conjuncts = Expressions.conjuncts(where);
        this.outer = from.columns().or(queries.outer());
    }

    /** What has to follow the FROM clause, once every expression has been translated. */
    String joins() {
        return joins.toString();
    }

    /** The subquery's value, unless it is left to Flink. */
    Optional<Value> of(Expr expression, List<Value> operands) {
        Query query = expression instanceof Expr.In in
                ? in.query()
                : expression instanceof Expr.Exists exists ? exists.query() : ((Expr.Scalar) expression).query();
        if (translation.environment.isStreaming()
                || !(query instanceof Query.Select select)
                || !isSimple(select, expression instanceof Expr.Scalar)
                || operands.size() > 1
                || usesOuterRowBeyondWhere(select)) {
            return Optional.empty();
        }
        From inner = new Sources(queries).of(select.from(), select.where());
        Ties ties = new Ties(inner, Expressions.conjuncts(select.where()), conjuncts.contains(expression));
        if ((isConjunct(expression) && ties.suitSemiJoin())
                || ties.domain.stream().anyMatch(value -> value.type().isNested())) {
            return Optional.empty();
        }
        if (expression instanceof Expr.Exists) {
            return Optional.of(ties.join(List.of(), List.of(), groups -> hasRows(groups.count(List.of()))));
        }
        if (!(select.items().get(0) instanceof Query.Computed item)) {
            return Optional.empty();
        }
        return expression instanceof Expr.In
                ? Optional.of(in(operands.get(0), ties.rows.of(item.expression()), ties))
                : Optional.of(ties.join(
                        List.of(), List.of(), groups -> new Expressions(queries, groups).of(item.expression())));
    }

    /** A scalar subquery has to be an aggregate of all its rows, and another must not be one. */
    private boolean isSimple(Query.Select select, boolean scalar) {
        List<Expr> items = select.items().stream()
                .flatMap(item ->
                        item instanceof Query.Computed computed ? Stream.of(computed.expression()) : Stream.empty())
                .toList();
        return select.grouping() == null
                && select.having() == null
                && select.ordering().limit().isEmpty()
                && items.stream().allMatch(this::isOfOneRowOrGroup)
                && items.stream().anyMatch(item -> Groups.areNeeded(translation, item)) == scalar;
    }

    private boolean isOfOneRowOrGroup(Expr expression) {
        return !(expression instanceof Expr.Call call && (call.window() != null || calls.makesRows(call.name())))
                && expression.operands().stream().allMatch(this::isOfOneRowOrGroup);
    }

    private boolean isConjunct(Expr expression) {
        return !(expression instanceof Expr.Scalar)
                && conjuncts.stream()
                        .map(one -> one instanceof Expr.Call call && call.name().equals("not")
                                ? call.operands().get(0)
                                : one)
                        .anyMatch(expression::equals);
    }

    private boolean usesOuterRowBeyondWhere(Query.Select select) {
        List<Value> used = new ArrayList<>();
        Query.Select unfiltered = new Query.Select(
                false, select.items(), select.from(), null, null, null, Query.Ordering.NONE, select.offset());
        queries.inside(outer.noting(used)).plan(unfiltered);
        return !used.isEmpty();
    }

    private static Value hasRows(Value count) {
        return Value.of(Simple.BOOLEAN, "(%s > 0)", count);
    }

    /** It is NULL if no value is equal, but one might be. */
    private Value in(Value wanted, Value offered, Ties ties) {
        List<Value> pair = alike(offered, wanted);
        Value found = ties.join(pair.subList(0, 1), pair.subList(1, 2), groups -> hasRows(groups.count(List.of())));
        Value unknown = ties.join(
                List.of(),
                List.of(),
                groups -> Value.of(
                        Simple.BOOLEAN,
                        "(%1$s > %2$s OR (%1$s > 0 AND %3$s IS NULL))",
                        groups.count(List.of()),
                        groups.count(List.of(offered)),
                        wanted));
        return Value.of(Simple.BOOLEAN, "(%s OR (%s AND %s))", found, unknown, Value.nullOf(Simple.BOOLEAN));
    }

    /** Before the rows are grouped, since '1' and '01' are equal to the same number. */
    private List<Value> alike(Value one, Value other) {
        Type type = Types.held(Types.compared(one.type(), other.type()));
        return calls.convert(List.of(one, other), type);
    }

    /**
     * The conditions of a subquery, sorted by how they tie its rows to an outer row. For those that are no equality,
     * the subquery is joined with the domain: all the values that their outer columns have.
     */
    private final class Ties {
        private final From inner;
        private final List<Columns> pruned;
        private final String alias = translation.newAlias();
        private final List<Value> domain = new ArrayList<>();
        private final Expressions rows;
        private final List<Value> innerConditions;
        private final List<Value> outerConditions = new ArrayList<>();
        private final List<Value> innerKeys = new ArrayList<>();
        private final List<Value> outerKeys = new ArrayList<>();
        private boolean hasChoice;

        private record Use(Value value, boolean ofInner, boolean ofOuter) {}

        /** @param semiJoin whether Hive makes one of the subquery, and so drops outer rows by it too */
        Ties(From inner, List<Expr> conditions, boolean semiJoin) {
            this.inner = inner;
            this.pruned = semiJoin ? List.of(from.columns(), inner.columns()) : List.of(inner.columns());
            this.innerConditions = new ArrayList<>(inner.conditions());
            this.rows =
                    new Expressions(queries.inside(column -> outer.find(column).map(this::inDomain)), inner.columns());
            for (Expr condition : conditions) {
                Use use = use(condition);
                hasChoice |= use.ofOuter() && CHOICE.matcher(use.value().sql()).find();
                if (Groups.hasSubquery(condition) || !use.ofOuter()) {
                    innerConditions.add(rows.condition(condition));
                } else if (!use.ofInner()) {
                    outerConditions.add(Conditionals.truth(use.value()));
                } else if (!addsKeys(condition)) {
                    innerConditions.add(rows.condition(condition));
                }
            }
        }

        boolean suitSemiJoin() {
            return !hasChoice
                    && !inner.sql().contains(Sources.LATERAL)
                    && !from.sql().contains(Sources.LATERAL);
        }

        private Value inDomain(Value column) {
            if (!domain.contains(column)) {
                domain.add(column);
            }
            return new Value(alias + ".c" + domain.indexOf(column), column.type());
        }

        private Use use(Expr expression) {
            List<Value> inners = new ArrayList<>();
            List<Value> outers = new ArrayList<>();
            Value value = new Expressions(
                            queries.inside(outer.noting(outers)),
                            inner.columns().noting(inners))
                    .of(expression);
            return new Use(value, !inners.isEmpty(), !outers.isEmpty());
        }

        private boolean addsKeys(Expr condition) {
            if (!(condition instanceof Expr.Call call && call.name().equals("="))) {
                return false;
            }
            List<Use> sides = call.operands().stream().map(this::use).toList();
            if (sides.stream()
                    .anyMatch(side -> side.ofInner() == side.ofOuter()
                            || side.value().type().isNested())) {
                return false;
            }
            int own = sides.get(0).ofInner() ? 0 : 1;
            List<Value> pair = alike(sides.get(own).value(), sides.get(1 - own).value());
            innerKeys.add(pair.get(0));
            outerKeys.add(pair.get(1));
            if (pruned.contains(inner.columns())) {
                DefaultPartition.pruning(sides.get(own).value()).forEach(innerConditions::add);
            }
            if (pruned.contains(from.columns())) {
                DefaultPartition.pruning(sides.get(1 - own).value()).forEach(outerConditions::add);
            }
            return true;
        }

        /** Adds a join, which may have further keys, and returns the result that is made of its aggregates. */
        Value join(List<Value> moreInner, List<Value> moreOuter, Function<Groups, Value> result) {
            List<Value> keys = Stream.of(
                            innerKeys,
                            moreInner,
                            domain.stream().map(this::inDomain).toList())
                    .flatMap(List::stream)
                    .toList();
            List<Value> partners = Stream.of(outerKeys, moreOuter, domain)
                    .flatMap(List::stream)
                    .toList();
            Groups groups = Groups.forOuterJoin(queries, inner, rows, keys);
            Value value = result.apply(groups);
            List<Value> on = new ArrayList<>(outerConditions);
            for (int i = 0; i < keys.size(); i++) {
                on.add(Value.of(
                        Simple.BOOLEAN,
                        i < keys.size() - domain.size() ? "(%s = %s)" : "(%s IS NOT DISTINCT FROM %s)",
                        partners.get(i),
                        groups.key(keys.get(i)).orElseThrow()));
            }
            joins.append("\nLEFT JOIN ")
                    .append(groups.over(inner.sql() + joinWithDomain() + Sql.where(innerConditions)))
                    .append(" ON ")
                    .append(
                            on.isEmpty()
                                    ? "TRUE"
                                    : Conditionals.chain("AND", on).sql());
            return value;
        }

        private String joinWithDomain() {
            if (domain.isEmpty()) {
                return "";
            }
            // These include the conditions of joins that are written with commas.
            List<Value> filters = conjuncts.stream()
                    .filter(one -> !Groups.hasSubquery(one) && !Expressions.isRandom(one))
                    .map(new Expressions(queries, from.columns())::condition)
                    .toList();
            List<String> items = IntStream.range(0, domain.size())
                    .mapToObj(i -> (i == 0 ? "DISTINCT " : "") + domain.get(i).sql() + " AS c" + i)
                    .toList();
            return "\nCROSS JOIN " + Sql.nested(Sql.select(items, from.sql()) + Sql.where(filters)) + " AS " + alias;
        }
    }
}
