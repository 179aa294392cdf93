package dev.skep.server.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.CheckRound;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class CheckLoopTest {
    @Test
    void roundThatHangsOrFailsIsAnErrorThatResolvesNothing() {
        CompletableFuture<CheckRound> hung = new CompletableFuture<>();
        List<CheckRound> rounds = new CopyOnWriteArrayList<>();
        Duration brief = Duration.ofMillis(20);
        try (CheckLoop lane = new CheckLoop(
                        "the warehouse", new CheckLoop.Pace(brief, brief, Duration.ZERO), hung::get, rounds::add)
                .start()) {
            await().until(() -> rounds.size() > 1);
            hung.completeExceptionally(new SkepException(ErrorCode.METASTORE_UNREACHABLE, "it is away"));
            await().until(() ->
                    rounds.get(rounds.size() - 1).results().get(0).message().equals("it is away"));
        }

        assertThat(rounds.get(0).results().get(0).message()).startsWith("no answer for");
        assertThat(rounds).allSatisfy(round -> {
            assertThat(round.results()).extracting(CheckResult::status).containsExactly(CheckResult.Status.ERROR);
            assertThat(round.stillExists()).accepts(new CheckResult("another", "", "", CheckResult.Status.FAIL, "", 0));
        });
    }
}
