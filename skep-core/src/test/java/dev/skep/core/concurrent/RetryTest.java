package dev.skep.core.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class RetryTest {
    private final List<String> events = new ArrayList<>();
    private final Retry retry = Retry.upTo(3, FileNotFoundException.class::isInstance)
            .reporting(failure -> events.add("reported " + failure.getMessage()))
            .pausing(number -> {
                events.add("paused " + number);
                return Duration.ofMillis(1);
            });

    private static String succeedAt(long success, long number) throws IOException {
        if (number < success) {
            throw new FileNotFoundException("try " + number);
        }
        return "done at " + number;
    }

    @Test
    void aPassingFailureIsReportedAndTriedAgainAfterAPause() throws IOException {
        String result = retry.run(number -> succeedAt(3, number));

        assertThat(result).isEqualTo("done at 3");
        assertThat(events).containsExactly("reported try 1", "paused 1", "reported try 2", "paused 2");
    }

    @Test
    void theLastFailureIsThrownWithoutAPause() {
        assertThatThrownBy(() -> retry.run(number -> succeedAt(4, number)))
                .isInstanceOf(FileNotFoundException.class)
                .hasMessage("try 3");
        assertThat(events).endsWith("paused 2");
    }

    @Test
    void anyOtherFailureIsThrownAtOnce() {
        assertThatThrownBy(() -> retry.run(number -> {
                    throw new IOException("try " + number);
                }))
                .hasMessage("try 1");
        assertThat(events).isEmpty();
    }

    @Test
    void anInterruptionEndsThePause() {
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> retry.run(number -> succeedAt(2, number)))
                    .isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
