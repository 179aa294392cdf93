package dev.skep.server.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.server.WrittenProgress;
import java.io.StringWriter;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CrewTest {

    private final StringWriter said = new StringWriter();
    private final Crew crew = new Crew(new WrittenProgress(said));

    private record Work(Runnable eachRound, Runnable onInterrupt) implements Supervised {

        @Override
        public void round() {
            eachRound.run();
        }

        @Override
        public void interrupt() {
            onInterrupt.run();
        }

        @Override
        public void close() {}
    }

    @Test
    void workThatHangsOrThrowsKeepsNoOtherFromItsRounds() throws Exception {
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        CountDownLatch rounds = new CountDownLatch(2);
        Runnable failing = () -> {
            throw new IllegalStateException("broken");
        };

        crew.assign(Map.of(
                "hangs", new Crew.Duty("hangs", () -> new Work(released::join, () -> released.complete(true))),
                "throws", new Crew.Duty("throws", () -> new Work(failing, () -> {})),
                "healthy", new Crew.Duty("healthy", () -> new Work(rounds::countDown, () -> {}))));

        assertThat(rounds.await(1, TimeUnit.MINUTES)).isTrue();
        assertThat(released).isNotDone();
        crew.dismiss().get(1, TimeUnit.MINUTES);
        assertThat(said.toString()).containsOnlyOnce("cannot supervise throws just now: IllegalStateException: broken");
    }
}
