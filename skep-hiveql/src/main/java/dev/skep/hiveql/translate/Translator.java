package dev.skep.hiveql.translate;

import dev.skep.hiveql.FlinkText;
import dev.skep.hiveql.HiveQl;
import dev.skep.hiveql.Quoting;
import dev.skep.hiveql.function.Builtins;
import dev.skep.hiveql.function.ForeignFunctions;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.tree.Name;
import dev.skep.hiveql.tree.Query;
import dev.skep.hiveql.tree.Translated;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.tree.Type.Simple;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a statement of Hive's dialect as Flink SQL, for the catalog as it is now. */
public final class Translator {
    private final String statement;
    private final Translation translation;
    private List<Type> resultTypes = List.of();

    /**
     * A statement of Flink SQL.
     *
     * @param resultTypes those that Hive gives a query's columns. Flink holds a CHAR, a VARCHAR and a bare NULL as strings.
     */
    public record FlinkStatement(String sql, List<Type> resultTypes) {}

    private Translator(String statement, TranslationContext environment) {
        this.statement = statement;
        this.translation = new Translation(statement, environment);
    }

    /**
     * The statement as one of Flink SQL.
     *
     * @param command what {@link HiveQl#parse} has made of the statement
     * @throws HiveQlException at what is wrong or has no translation
     */
    public static FlinkStatement translate(String statement, Command command, TranslationContext environment) {
        Translator translator = new Translator(statement, environment);
        String sql = translator.translation.at(0, () -> translator.command(command));
        return new FlinkStatement(sql, translator.resultTypes);
    }

    /** The query of a view that Hive keeps, with the columns that the view was made with. */
    public static String view(String query, List<TranslationContext.Column> columns, TranslationContext environment) {
        Translator translator = new Translator(query, environment);
        return translator.translation.at(0, () -> {
            Plan plan = translator.plan(HiveQl.parseQuery(query));
            if (plan.columns().size() != columns.size()) {
                throw new Misuse("its query has %d columns, and the view %d"
                        .formatted(plan.columns().size(), columns.size()));
            }
            return translator.select(
                    plan,
                    columns.stream()
                            .map(column -> new Type.Field(column.name(), Sources.typeOf(column)))
                            .toList(),
                    IntStream.range(0, columns.size()).boxed().toList());
        });
    }

    /** The names of the functions that a statement can call without creating them. */
    public static List<String> functionNames() {
        Set<String> bridged =
                ForeignFunctions.find().map(ForeignFunctions::builtinNames).orElse(Set.of());
        return Stream.of(Builtins.names(), Calls.SPECIAL, bridged)
                .flatMap(Set::stream)
                .filter(name -> Character.isLetter(name.charAt(0)))
                .distinct()
                .toList();
    }

    private String command(Command command) {
        if (command instanceof Translated translated) {
            return translated.flinkSql();
        }
        if (command instanceof Command.Explain explain) {
            return "EXPLAIN " + command(explain.command());
        }
        if (command instanceof Command.Ask ask) {
            return ask(ask.query());
        }
        if (command instanceof Command.Inserts all) {
            List<String> inserts =
                    all.inserts().stream().map(new Writes(translation)::insert).toList();
            return inserts.size() == 1
                    ? inserts.get(0)
                    : "EXECUTE STATEMENT SET BEGIN\n" + String.join(";\n", inserts) + ";\nEND";
        }
        if (command instanceof Command.Change change) {
            return new Writes(translation).change(change);
        }
        return command instanceof Command.CreateAs create
                ? createTable(create)
                : createView((Command.CreateView) command);
    }

    private Plan plan(Query query) {
        return new Queries(translation).plan(query);
    }

    private String ask(Query query) {
        Plan plan = plan(query);
        resultTypes = plan.columns().stream().map(Plan.Output::type).toList();
        String alias = translation.newAlias();
        List<Value> values = plan.values(alias);
        Set<String> taken = new HashSet<>();
        List<String> items = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            String name = plan.columns().get(i).name();
            for (int copy = 1; !taken.add(name); copy++) {
                name = plan.columns().get(i).name() + "_" + copy;
            }
            items.add(Sql.as(values.get(i).sql(), name));
        }
        boolean streaming = translation.environment.isStreaming();
        Query body = query instanceof Query.With with ? with.body() : query;
        if (streaming
                && body instanceof Query.Select select
                && select.ordering().total()
                && select.ordering().limit().isEmpty()) {
            throw translation.error(
                    select.ordering().keys().get(0).expression().offset(),
                    "a stream cannot be sorted without LIMIT; add one, or run in batch mode");
        }
        return Sql.select(items, plan.as(alias))
                + (streaming || plan.order().isEmpty() ? "" : "\n" + Sorting.clause(plan.sortings(alias)));
    }

    private String createTable(Command.CreateAs create) {
        Plan plan = plan(create.query());
        List<Type.Field> fields = fields(plan, create.query());
        List<String> keys = create.table().partitionColumns().stream()
                .map(key -> key.name().lowerCase())
                .toList();
        List<Integer> order = IntStream.range(0, fields.size())
                .boxed()
                .sorted(Comparator.comparingInt(i -> keys.indexOf(fields.get(i).name())))
                .toList();
        return HiveQl.createAs(statement, create.table(), fields, select(plan, fields, order));
    }

    private List<Type.Field> fields(Plan plan, Query query) {
        Set<String> seen = new HashSet<>();
        for (Plan.Output column : plan.columns()) {
            if (!seen.add(column.name()) || column.type() == Simple.VOID) {
                throw translation.error(
                        query.offset(),
                        column.type() == Simple.VOID
                                ? "the column " + column.name() + " is a bare NULL; cast it to a type"
                                : "more than one column is named " + column.name());
            }
        }
        return plan.columns().stream()
                .map(column -> new Type.Field(column.name(), column.type()))
                .toList();
    }

    private String select(Plan plan, List<Type.Field> fields, List<Integer> order) {
        String alias = translation.newAlias();
        List<Value> values = plan.values(alias);
        return Sql.select(
                order.stream()
                        .map(i -> {
                            Type type = fields.get(i).type();
                            String sql = new Calls(translation)
                                    .convert(values.get(i), type)
                                    .sql();
                            return Sql.as(
                                    Types.held(type).equals(type)
                                            ? sql
                                            : "CAST(" + sql + " AS " + FlinkText.type(type) + ")",
                                    fields.get(i).name());
                        })
                        .toList(),
                plan.as(alias));
    }

    /** The view is stored as Hive stores one, so that Hive can read it too. */
    private String createView(Command.CreateView view) {
        Plan plan = plan(view.query());
        List<Name> names = List.copyOf(view.columnComments().keySet());
        List<Type.Field> fields = fields(new Queries(translation).renamed(plan, names), view.query());
        String expanded = translation.expanded(view.span());
        if (!names.isEmpty()) {
            List<Type.Field> inner = fields(plan, view.query());
            expanded = IntStream.range(0, names.size())
                    .mapToObj(i -> Sql.as(
                            Quoting.flinkName(inner.get(i).name()),
                            fields.get(i).name()))
                    .collect(Collectors.joining(", ", "SELECT ", " FROM (" + expanded + ") `v`"));
        }
        List<String> words = new ArrayList<>(List.of(
                "view",
                view.ifPresent().name(),
                translation.original(view.span()),
                expanded,
                String.valueOf(fields.size())));
        for (int i = 0; i < fields.size(); i++) {
            words.addAll(List.of(
                    fields.get(i).name(),
                    fields.get(i).type().spelling(),
                    names.isEmpty() ? "" : view.columnComments().getOrDefault(names.get(i), "")));
        }
        view.properties().forEach(property -> words.addAll(List.of(property.key(), property.value())));
        return HiveQl.alter(view.name(), words);
    }
}
