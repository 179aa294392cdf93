package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.table.SparkTable;
import dev.skep.core.table.TableDefinition;
import java.io.IOException;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogView;
import org.jspecify.annotations.Nullable;

/**
 * A view in HiveQL. Flink runs its text as Flink SQL, where {@code 7/2} and many functions give other answers.
 * So without a translator, the text is handed over only if it keeps to what both languages agree on.
 * Any view can be described and dropped.
 */
final class HiveView implements CatalogView {
    private static final Set<String> COMMON_WORDS = Set.of(
            "SELECT",
            "DISTINCT",
            "FROM",
            "WHERE",
            "GROUP",
            "BY",
            "HAVING",
            "AS",
            "JOIN",
            "INNER",
            "LEFT",
            "RIGHT",
            "FULL",
            "OUTER",
            "CROSS",
            "ON",
            "AND",
            "OR",
            "NOT",
            "IS",
            "NULL",
            "IN",
            "BETWEEN",
            "TRUE",
            "FALSE",
            "COUNT",
            "MIN",
            "MAX");

    private final TableDefinition view;
    private final @Nullable ViewTranslator translator;
    private @Nullable String translated;

    HiveView(TableDefinition view, @Nullable ViewTranslator translator) {
        this.translator = translator;
        this.view = view;
    }

    @Override
    public String getExpandedQuery() {
        if (SparkTable.isMadeBySpark(view.parameters())) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot read %s, a view of Spark's".formatted(view.name()),
                            "Its text is Spark SQL, whose names, casts and functions can mean something else in HiveQL.")
                    .withAdvice("Create the same view under another name, in Hive or in Skep.");
        }
        String unsupported = new StoredHiveTable(view, Constraints.NONE).unsupportedColumns();
        if (translator != null && unsupported.isEmpty()) {
            if (translated == null) {
                translated = translator.translate(
                        view.name(), expandedQuery(), new StoredHiveTable(view, Constraints.NONE).schema());
            }
            return translated;
        }
        Optional<String> obstacle = unsupported.isEmpty() ? firstDifference(expandedQuery()) : Optional.of(unsupported);
        if (obstacle.isPresent()) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "cannot read the Hive view %s: it uses %s".formatted(view.name(), obstacle.get()),
                    "Flink could give that another meaning than Hive does. Read it with the skep command, which translates it.");
        }
        return expandedQuery();
    }

    private String expandedQuery() {
        return Objects.requireNonNull(view.expandedQuery(), "The view has no query");
    }

    /** Hive quotes every name in a view's expanded text, so bare words are keywords or functions. */
    private static Optional<String> firstDifference(String query) {
        if (query.contains("\\") || query.contains("''")) {
            return Optional.of("escaped or empty strings");
        }
        StreamTokenizer tokens = new StreamTokenizer(new StringReader(query));
        tokens.resetSyntax();
        tokens.whitespaceChars(0, ' ');
        tokens.wordChars('a', 'z');
        tokens.wordChars('A', 'Z');
        tokens.wordChars('0', '9');
        tokens.wordChars('_', '_');
        tokens.quoteChar('`');
        tokens.quoteChar('\'');
        try {
            for (int previous = 0; tokens.nextToken() != StreamTokenizer.TT_EOF; previous = tokens.ttype) {
                if (tokens.ttype == StreamTokenizer.TT_WORD) {
                    String word = tokens.sval.toUpperCase(Locale.ROOT);
                    if (!COMMON_WORDS.contains(word) && !word.chars().allMatch(Character::isDigit)) {
                        return Optional.of(word);
                    }
                } else if (tokens.ttype == '(' && previous == '`') {
                    return Optional.of("a function");
                } else if ("`'.,()=<>".indexOf(tokens.ttype) < 0 && !(tokens.ttype == '*' && previous == '(')) {
                    return Optional.of("'" + (char) tokens.ttype + "'");
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String getOriginalQuery() {
        return Objects.requireNonNullElse(view.originalQuery(), "");
    }

    @Override
    public Schema getUnresolvedSchema() {
        return Schema.newBuilder()
                .fromResolvedSchema(new StoredHiveTable(view, Constraints.NONE).schema())
                .build();
    }

    @Override
    public Map<String, String> getOptions() {
        return Map.of();
    }

    @Override
    public String getComment() {
        return view.parameters().getOrDefault(HiveParameters.COMMENT, "");
    }

    @Override
    public CatalogBaseTable copy() {
        return new HiveView(view.copy(), translator);
    }

    @Override
    public Optional<String> getDescription() {
        return Optional.of(getComment());
    }

    @Override
    public Optional<String> getDetailedDescription() {
        return Optional.empty();
    }
}
