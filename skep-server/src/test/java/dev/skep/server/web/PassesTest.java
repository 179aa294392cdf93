package dev.skep.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PassesTest {
    private Instant now = Instant.EPOCH;
    private final Passes passes = new Passes(() -> now);

    @Test
    void passOutlastsItsSuccessorsArrivalAndEndsAfterEightHours() {
        String first = passes.issue();
        assertThat(passes.issue()).isEqualTo(first);

        now = now.plus(Duration.ofHours(7));
        String second = passes.issue();
        assertThat(passes.accept(first)).isTrue();

        now = now.plus(Duration.ofHours(2));
        assertThat(passes.accept(first)).isFalse();
        assertThat(passes.accept(second)).isTrue();
        assertThat(passes.accept("")).isFalse();
    }
}
