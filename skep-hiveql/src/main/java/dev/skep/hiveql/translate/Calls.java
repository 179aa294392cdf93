package dev.skep.hiveql.translate;

import dev.skep.hiveql.Quoting;
import dev.skep.hiveql.function.Builtins;
import dev.skep.hiveql.function.Definition;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.function.Site;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.tree.Type.Simple;
import dev.skep.hiveql.value.Casts;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Release;
import dev.skep.hiveql.value.Types;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Calls Skep's and users' functions, and converts values as Hive does. */
record Calls(Translation translation) {
    /** The names that the translator writes as Flink's own syntax and functions. */
    static final Set<String> SPECIAL = Stream.of(
                    Aggregates.NAMES,
                    Conditionals.NAMES,
                    Conditionals.TESTS.keySet(),
                    Expressions.OF_SESSION,
                    Operators.CASTS,
                    Windows.RANKS,
                    Windows.OTHERS,
                    Set.of("div", "between", "in", "grouping"))
            .flatMap(Set::stream)
            .collect(Collectors.toSet());

    private static final List<Type> TYPES_OF_NULL = List.of(
            Simple.INT,
            Simple.DOUBLE,
            Simple.BOOLEAN,
            Simple.TIMESTAMP,
            Simple.BINARY,
            new Type.ArrayOf(Simple.STRING),
            new Type.MapOf(Simple.STRING, Simple.STRING));

    /** A function with arguments that it takes. The result of a table function is an array of its rows. */
    record Call(String function, List<Value> arguments, Type result) {
        Value value() {
            return new Value(
                    arguments.stream().map(Value::asArgument).collect(Collectors.joining(", ", function + "(", ")")),
                    result);
        }
    }

    /** The function, unless it is Skep's own. */
    Optional<TranslationContext.Function> foreign(String name) {
        boolean own = !Character.isLetter(name.charAt(0)) || Builtins.find(name).isPresent() || SPECIAL.contains(name);
        return translation
                .environment
                .temporaryFunction(name)
                .or(() -> own ? Optional.empty() : translation.environment.function(name));
    }

    Optional<Kind> find(String name) {
        return foreign(name)
                .map(TranslationContext.Function::kind)
                .or(() -> Builtins.find(name)
                        .filter(unused -> !name.startsWith("_"))
                        .map(Definition::kind));
    }

    Kind kindOf(String name) {
        return find(name)
                .orElseThrow(() -> new Misuse("there is no function " + name
                        + (SPECIAL.contains(name) ? " that can stand here with these arguments" : "")));
    }

    boolean makesRows(String name) {
        return find(name).equals(Optional.of(Kind.TABLE));
    }

    String text(Object value) {
        return new Casts(translation.release()).text(value);
    }

    /** Hive 3 works out a call on constants before it types what is around it, and a decimal then has only its own digits. */
    Value folded(String name, List<Value> arguments) {
        Value call = own(name, arguments, "").value();
        if (!Types.isExact(call.type())
                || (translation.release() == Release.HIVE_4 && !name.equals("negative"))
                || arguments.stream()
                        .anyMatch(argument -> argument.constant() == null
                                || argument.type() == Simple.TIMESTAMP
                                || Casts.needsZone(argument.constant(), Simple.DATE))
                || Builtins.needsZone(name)) {
            return call;
        }
        Object result = Builtins.find(name)
                .orElseThrow()
                .bind(site(arguments))
                .code()
                .apply(arguments.stream().map(Value::constant).toArray());
        return Value.literal(result, call.type()).orElse(call);
    }

    Call named(String name, List<Value> arguments, String suffix) {
        return foreign(name)
                .map(function -> foreign(suffix.isEmpty() ? function : translation.environment.outer(name), arguments))
                .orElseGet(() -> own(name, arguments, suffix));
    }

    Value builtin(String name, Value... arguments) {
        return own(name, List.of(arguments), "").value();
    }

    Call own(String name, List<Value> arguments, String suffix) {
        Definition definition = Builtins.find(name).orElseThrow();
        try {
            List<Type> parameters = definition.bind(site(arguments)).parameters();
            List<Value> typed = IntStream.range(0, arguments.size())
                    .mapToObj(i -> arguments.get(i).type() == Simple.VOID
                            ? Value.nullOf(Types.held(parameters.get(i)))
                            : arguments.get(i))
                    .toList();
            return new Call(
                    nameOf(name, suffix), typed, definition.bind(site(typed)).result());
        } catch (Misuse e) {
            throw new Misuse((name.startsWith("_") ? "" : name + ": ") + e.getMessage(), e);
        }
    }

    /** How Flink SQL calls one of Skep's own functions. */
    String nameOf(String name, String suffix) {
        return Quoting.flinkName(Builtins.nameInFlink(name, translation.release()) + suffix);
    }

    private Site site(List<Value> arguments) {
        Map<Integer, Object> constants = new HashMap<>();
        for (int i = 0; i < arguments.size(); i++) {
            Object constant = arguments.get(i).constant();
            if (constant instanceof String || constant instanceof Integer) {
                constants.put(i, constant);
            }
        }
        List<Type> types = arguments.stream()
                .map(Value::type)
                .map(type -> type == Simple.VOID ? type : Types.held(type))
                .toList();
        return new Site(translation.release(), ZoneOffset.UTC, types, constants, Calls.class.getClassLoader());
    }

    /** Flink passes no NULL without a type, so a bare one gets the first type that the function takes. */
    private Call foreign(TranslationContext.Function function, List<Value> arguments) {
        try {
            return typed(function, arguments);
        } catch (Misuse asString) {
            if (arguments.stream().noneMatch(value -> value.type() == Simple.VOID)) {
                throw asString;
            }
            for (Type type : Stream.concat(arguments.stream().map(Value::type), TYPES_OF_NULL.stream())
                    .distinct()
                    .toList()) {
                try {
                    return typed(
                            function,
                            arguments.stream()
                                    .map(value -> value.type() == Simple.VOID ? Value.nullOf(type) : value)
                                    .toList());
                } catch (Misuse asOther) {
                    asString.addSuppressed(asOther);
                }
            }
            throw asString;
        }
    }

    /** Only Flink can tell the type, so it is asked about a call with the same constants and nulls for the rest. */
    private Call typed(TranslationContext.Function function, List<Value> arguments) {
        List<Value> samples = arguments.stream()
                .map(value -> value.constant() == null ? Value.nullOf(value.type()) : value)
                .toList();
        String probe = new Call(function.sql(), samples, Simple.VOID).value().sql();
        List<Type.Field> fields = translation
                .environment
                .columnsOf(
                        function.kind() == Kind.TABLE
                                ? "SELECT * FROM LATERAL TABLE(" + probe + ")"
                                : "SELECT " + probe)
                .stream()
                .map(column -> new Type.Field(column.name(), Sources.typeOf(column)))
                .toList();
        return new Call(
                function.sql(),
                arguments,
                function.kind() == Kind.TABLE
                        ? new Type.ArrayOf(new Type.Struct(fields))
                        : fields.get(0).type());
    }

    Value convert(Value value, Type type) {
        Type from = value.type();
        if (from.equals(type)) {
            return value;
        }
        Casts.Cast cast = new Casts(translation.release()).between(from, type);
        if (value.isConstant() && !Casts.needsZone(value.constant(), type)) {
            Optional<Value> folded = Value.literal(cast.apply(value.constant()), type);
            if (folded.isPresent()) {
                return folded.get();
            }
        }
        if (Types.held(from).equals(type)) {
            return value.as(type);
        }
        if (Types.isText(from) && type == Simple.DOUBLE) {
            // In this form the source can prune partitions by it.
            return new Value("TRY_" + Value.cast(DefaultPartition.stored(value).sql(), type), type);
        }
        return isSameInFlink(from, type)
                ? new Value(Value.cast(value.sql(), type), type)
                : builtin("_cast", value, Value.of(type.spelling())).as(type);
    }

    List<Value> convert(List<Value> values, Type type) {
        return values.stream().map(value -> convert(value, type)).toList();
    }

    /** Flink's own cast is faster, and its planner sees through it. */
    private static boolean isSameInFlink(Type from, Type to) {
        if (Types.isExact(from) && to instanceof Type.Decimal wider) {
            Type.Decimal own = Types.asDecimal(from);
            return own.scale() <= wider.scale() && own.precision() - own.scale() <= wider.precision() - wider.scale();
        }
        if (Types.isInteger(from)) {
            return to == Simple.STRING || (Types.isNumber(to) && Types.rank(from) < Types.rank(to));
        }
        return from == Simple.DATE && to == Simple.TIMESTAMP;
    }
}
