package dev.skep.server.monitor;

import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.CheckRound;
import dev.skep.ops.survey.Humanize;
import dev.skep.sql.error.ErrorReport;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs rounds of checks one after another. A round that fails or hangs is reported as a check with the loop's name. */
final class CheckLoop implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CheckLoop.class);

    /** @param timeout after which a round counts as hung */
    record Pace(Duration pause, Duration timeout, Duration sustain) {}

    private final String name;
    private final Pace pace;
    private final Callable<CheckRound> work;
    private final Consumer<CheckRound> receiver;
    private final ExecutorService threads = Executors.newCachedThreadPool(Monitor.DAEMONS);

    CheckLoop(String name, Pace pace, Callable<CheckRound> work, Consumer<CheckRound> receiver) {
        this.name = name;
        this.pace = pace;
        this.work = work;
        this.receiver = receiver;
    }

    CheckLoop start() {
        threads.execute(() -> {
            try {
                while (!threads.isShutdown()) {
                    report(await(threads.submit(work)));
                    Thread.sleep(pace.pause().toMillis());
                }
            } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
            }
        });
        return this;
    }

    private CheckRound await(Future<CheckRound> round) throws InterruptedException {
        long start = System.currentTimeMillis();
        for (Duration wait = pace.timeout(); ; wait = pace.pause()) {
            try {
                CheckRound done = round.get(wait.toMillis(), TimeUnit.MILLISECONDS);
                return new CheckRound(
                        Stream.concat(
                                        done.entries().stream(),
                                        Stream.of(own(CheckResult.Status.PASS, "can be checked")))
                                .toList(),
                        done.stillExists());
            } catch (TimeoutException e) {
                report(failed("no answer for " + Humanize.time(System.currentTimeMillis() - start)));
            } catch (ExecutionException e) {
                LOG.warn("Cannot check {}", name, e);
                return failed(ErrorReport.brief(Objects.requireNonNullElse(e.getCause(), e)));
            }
        }
    }

    /** Nothing is known of the loop's checks, so their alerts stay as they are. */
    private CheckRound failed(String why) {
        return new CheckRound(List.of(own(CheckResult.Status.ERROR, why)), any -> true);
    }

    private CheckRound.Entry own(CheckResult.Status status, String message) {
        return new CheckRound.Entry(
                new CheckResult(name, "monitor", "", status, message, System.currentTimeMillis()), pace.sustain());
    }

    private void report(CheckRound round) {
        try {
            if (!threads.isShutdown()) {
                receiver.accept(round);
            }
        } catch (RuntimeException e) {
            LOG.error("Cannot keep the results of {}", name, e);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
