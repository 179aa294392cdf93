package dev.skep.sql.script;

import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.statement.ObjectStatement;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The tables of which each run has its own, because {@code ${run_id}} is in their name, topic or path. An INSERT that
 * reads one has new rows exactly if the INSERT that fills it has.
 */
final class RunTables {
    private static final String VARIABLE = "${" + Variables.RUN_ID + "}";

    /** With the views of them. */
    private final Set<String> names = new HashSet<>();

    private boolean filled;

    /** Whether the INSERT with the tokens at those indexes reads such a table, after an earlier statement has filled it. */
    boolean feed(ParsedStatement statement, int[] insert) {
        return filled && mentions(statement, insert) > written(statement, insert);
    }

    /** Takes note of the script's next statement. */
    void follow(List<Token> written, ParsedStatement statement, boolean addsRows) {
        int[] all = IntStream.range(0, statement.tokens().size()).toArray();
        StepKeys.definedName(statement.statement()).ifPresent(name -> {
            boolean view = statement.statement() instanceof ObjectStatement.Create create
                    && create.kind() == ObjectStatement.ObjectKind.VIEW
                    && !create.orReplace();
            names.remove(name);
            if (view ? mentions(statement, all) > 0 : namesTheRun(written)) {
                names.add(name);
            }
        });
        filled |= addsRows && written(statement, all) > 0;
    }

    private static boolean namesTheRun(List<Token> written) {
        List<Token> name = written.stream()
                .takeWhile(token -> !token.text().equals("(") && !token.text().equalsIgnoreCase("AS"))
                .toList();
        return String.join("", name.stream().map(Token::text).toList()).contains(VARIABLE)
                || IntStream.range(2, written.size())
                        .anyMatch(index -> written.get(index).text().contains(VARIABLE)
                                && Set.of("topic", "path")
                                        .contains(written.get(index - 2).value()));
    }

    private long mentions(ParsedStatement statement, int[] indexes) {
        return IntStream.of(indexes)
                .mapToObj(statement.tokens()::get)
                .filter(token -> token.kind() != Token.Kind.STRING && isOne(token.value()))
                .count();
    }

    /** How many of its INSERTs write to one. */
    private long written(ParsedStatement statement, int[] indexes) {
        Set<Integer> offsets = IntStream.of(indexes)
                .mapToObj(index -> statement.tokens().get(index).offset())
                .collect(Collectors.toSet());
        return statement.inserts().stream()
                .filter(insert -> offsets.contains(insert.offset())
                        && isOne(insert.table().get(insert.table().size() - 1)))
                .count();
    }

    private boolean isOne(String name) {
        return names.contains(name.toLowerCase(Locale.ROOT));
    }
}
