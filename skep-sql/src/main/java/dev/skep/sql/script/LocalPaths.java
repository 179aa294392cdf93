package dev.skep.sql.script;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Quoting;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Makes the relative paths of a statement start from its session's directory. Flink and Hadoop would start from the
 * process's, which in the server is another.
 */
public record LocalPaths(Path directory) {
    private static final Set<String> CATALOG_DIRECTORIES = Set.of("hive-conf-dir", "hadoop-conf-dir");

    /** Those of jars, of compiled plans, and of a catalog's configuration. The step must be Flink SQL. */
    public Step resolve(Step step) {
        if (step.kind() == Step.Kind.QUERY
                || (step.kind() == Step.Kind.WRITE && !step.words().contains("plan"))) {
            return step;
        }
        List<Token> tokens = Tokens.withoutComments(step.sql(), Dialect.FLINK);
        boolean ofCatalog = tokens.size() > 1 && isWord(tokens.get(1), "CATALOG");
        boolean ofPlan = tokens.stream().limit(4).anyMatch(token -> isWord(token, "PLAN"));
        return replace(
                step,
                tokens,
                at -> isWord(tokens.get(at - 1), "JAR")
                        || (ofPlan && at <= 4 && isWord(tokens.get(at - 1), "PLAN"))
                        || (ofCatalog
                                && at > 1
                                && tokens.get(at - 1).text().equals("=")
                                && CATALOG_DIRECTORIES.contains(
                                        tokens.get(at - 2).value())));
    }

    /** That of a LOAD DATA LOCAL. It is resolved last, since the record of a run has the path as it was written. */
    public Step resolveLoad(Step step) {
        if (!step.loadsFiles()) {
            return step;
        }
        List<Token> tokens = Tokens.withoutComments(step.sql(), Dialect.FLINK);
        List<Token> strings = tokens.stream()
                .filter(token -> token.kind() == Token.Kind.STRING)
                .toList();
        // The call ends with the path, whether to copy or move, and whether to overwrite.
        int path = strings.size() - 3;
        return replace(
                step,
                tokens,
                at -> tokens.get(at).equals(strings.get(path))
                        && strings.get(path + 1).value().equals("copy"));
    }

    /** A path that is absolute, or has a scheme, stays as it is. */
    public String resolve(String path) {
        return path.isEmpty() || path.matches("(?s)(/|[A-Za-z][A-Za-z0-9+.-]*:).*") ? path : directory + "/" + path;
    }

    private Step replace(Step step, List<Token> tokens, IntPredicate isPath) {
        StringBuilder sql = new StringBuilder(step.sql());
        for (int at = tokens.size() - 1; at > 0; at--) {
            Token token = tokens.get(at);
            if (token.kind() == Token.Kind.STRING && isPath.test(at)) {
                sql.replace(
                        token.offset(),
                        token.offset() + token.text().length(),
                        Quoting.flinkString(resolve(token.value())));
            }
        }
        return step.sql().contentEquals(sql) ? step : step.translated(sql.toString());
    }

    private static boolean isWord(Token token, String word) {
        return token.kind() == Token.Kind.WORD && token.text().equalsIgnoreCase(word);
    }
}
