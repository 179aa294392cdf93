package dev.skep.bench.answers;

import com.fasterxml.jackson.databind.JsonNode;
import dev.skep.testing.Answer;
import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A HiveServer2, and the skep command on the same metastore. */
final class Engines implements AutoCloseable {
    /** Each has an answer, or a complaint. */
    record Both(Answer hive, String hiveFailure, List<List<JsonNode>> skep, String skepFailure) {
        static Both of(Oracle.Reply hive, EmbeddedSkep.Result skep) {
            return new Both(hive.answer(), hive.failure(), skep.rows(), skep.failure());
        }
    }

    /** How long an engine may take over one statement. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Oracle oracle;
    private final EmbeddedSkep skep;

    Engines(HiveRelease release, Path directory, Path kept, Oracle.Tables tables) throws IOException {
        EmbeddedSkep embedded = new EmbeddedSkep(directory);
        CompletableFuture<Void> up = CompletableFuture.runAsync(embedded::up);
        this.oracle = new Oracle(release, kept, tables);
        this.skep = embedded.on(oracle.hive());
        up.join();
    }

    Oracle oracle() {
        return oracle;
    }

    /** Compares the cases that the score wants, on tables that Hive has filled. */
    void compare(List<CaseSet> sets, Score score) throws IOException {
        for (CaseSet set : sets) {
            CaseSet wanted = set.filter(score::wants);
            if (!wanted.cases().isEmpty()) {
                Comparison.runAll(new Comparison(skep, wanted, new LiveAnswers(oracle).to(wanted), score).tasks());
            }
        }
    }

    /** The last statement gives the answer. */
    Both ask(String database, List<String> statements) {
        CompletableFuture<Oracle.Reply> fromHive =
                CompletableFuture.supplyAsync(() -> oracle.ask(database, statements));
        EmbeddedSkep.Result fromSkep = skep.ask(database, statements);
        return Both.of(fromHive.join(), fromSkep);
    }

    @Override
    public void close() {
        try (oracle) {
            skep.close();
        }
    }
}
