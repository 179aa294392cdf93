package dev.skep.hiveql.translate;

import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.Quoting;
import dev.skep.hiveql.tree.Name;
import dev.skep.hiveql.tree.Relation;
import dev.skep.hiveql.tree.Span;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Release;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What all parts of one statement's translation share. */
final class Translation {
    final TranslationContext environment;

    private final String statement;
    private final NavigableMap<Span, String> expansions = new TreeMap<>(Comparator.comparingInt(Span::start));
    private final List<Relation.Table> temporaryTables = new ArrayList<>();
    private final Map<Integer, Integer> insertOfRandomCall = new HashMap<>();
    private int inserts;
    private int aliases;

    Translation(String statement, TranslationContext environment) {
        this.statement = statement;
        this.environment = environment;
    }

    Release release() {
        return environment.release();
    }

    /** No two relations of a statement share an alias, so no name in a subquery can hide one outside. */
    String newAlias() {
        return "t" + ++aliases;
    }

    void beginInsert() {
        inserts++;
    }

    /** Hive reads the source of a multi-insert once, and Flink once for each INSERT. */
    void noteRandomCall(int offset) {
        if (insertOfRandomCall.computeIfAbsent(offset, unused -> inserts) != inserts) {
            throw error(
                    offset,
                    "a random value is not supported in a source of several INSERTs; store it in a table first");
        }
    }

    boolean isOn(String setting, boolean byDefault) {
        return environment.setting(setting).map(Boolean::parseBoolean).orElse(byDefault);
    }

    TranslationContext.Table table(List<Name> path) {
        List<String> parts = path.stream().map(Name::text).toList();
        return environment
                .table(parts)
                .orElseThrow(() -> error(path.get(0).offset(), "there is no table " + String.join(".", parts)));
    }

    HiveQlException error(int offset, String message) {
        return HiveQlException.at(statement, offset, message);
    }

    /** Gives a {@link Misuse} its position. */
    <T> T at(int offset, Supplier<T> work) {
        try {
            return work.get();
        } catch (Misuse e) {
            throw error(offset, String.valueOf(e.getMessage()));
        }
    }

    /** Notes how a stored view spells a part that depends on today's catalog or on the current database. */
    void expand(Span span, String text) {
        if (span.end() > span.start()) {
            expansions.put(span, text);
        }
    }

    void expand(Relation.Table written, TranslationContext.Table table) {
        expand(
                written.span(),
                Quoting.flinkName(table.path().get(1)) + "."
                        + Quoting.flinkName(table.path().get(2)));
        if (table.temporary()) {
            temporaryTables.add(written);
        }
    }

    String original(Span span) {
        return statement.substring(span.start(), span.end());
    }

    String expanded(Span span) {
        if (!temporaryTables.isEmpty()) {
            throw error(temporaryTables.get(0).span().start(), "a stored view cannot read a temporary table");
        }
        StringBuilder text = new StringBuilder(statement.substring(0, span.end()));
        expansions.descendingMap().forEach((part, replacement) -> text.replace(part.start(), part.end(), replacement));
        return text.substring(span.start());
    }
}
