package dev.skep.hiveql.translate;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.FlinkText;
import dev.skep.hiveql.HiveQl;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.value.Release;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A catalog of {@code t} and {@code u}, which have the same columns. */
final class TwoTables implements TranslationContext {
    private static final List<Column> COLUMNS = Stream.of(
                    "i int", "s string", "m decimal(10,2)", "a array<string>", "dt string")
            .map(column -> column.split(" ", -1))
            .map(words -> new Column(
                    words[0], HiveQl.parseType(words[1]), FlinkText.type(HiveQl.parseType(words[1])), true, true))
            .toList();

    static String translate(String statement) {
        return Translator.translate(
                        statement,
                        ParsedStatement.of(statement, Dialect.HIVE).hiveQl().orElseThrow(),
                        new TwoTables())
                .sql();
    }

    @Override
    public Release release() {
        return Release.HIVE_4;
    }

    @Override
    public boolean isStreaming() {
        return false;
    }

    @Override
    public Optional<String> setting(String key) {
        return Optional.empty();
    }

    @Override
    public String currentDatabase() {
        return "d";
    }

    @Override
    public Optional<Table> table(List<String> path) {
        return Optional.of(path.get(path.size() - 1))
                .filter(Set.of("t", "u")::contains)
                .map(name -> new Table(List.of("hive", "d", name), COLUMNS, List.of("dt"), false));
    }

    @Override
    public Optional<Function> temporaryFunction(String name) {
        return Optional.empty();
    }

    @Override
    public Optional<Function> function(String name) {
        return Optional.empty();
    }

    @Override
    public List<Column> columnsOf(String flinkQuery) {
        throw new UnsupportedOperationException("It has no functions to ask about");
    }

    @Override
    public Function outer(String name) {
        throw new UnsupportedOperationException("It has no functions to ask about");
    }

    @Override
    public boolean hasDefaultPartition(Table table, String key) {
        return false;
    }

    @Override
    public boolean hasKey(Table table) {
        return false;
    }

    @Override
    public Set<String> columnsWithDefaults(Table table) {
        return table.path().contains("u") ? Set.of("m") : Set.of();
    }
}
