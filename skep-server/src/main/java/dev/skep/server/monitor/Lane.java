package dev.skep.server.monitor;

import dev.skep.ops.check.Result;
import dev.skep.ops.check.Round;
import dev.skep.ops.survey.Words;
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

/** Runs rounds one after another. A round that fails or hangs is the result of a check with the lane's name. */
final class Lane implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lane.class);

    /** @param patience after which a round counts as hung */
    record Pace(Duration pause, Duration patience, Duration sustain) {}

    private final String name;
    private final Pace pace;
    private final Callable<Round> work;
    private final Consumer<Round> receiver;
    private final ExecutorService threads = Executors.newCachedThreadPool(Monitor.DAEMONS);

    Lane(String name, Pace pace, Callable<Round> work, Consumer<Round> receiver) {
        this.name = name;
        this.pace = pace;
        this.work = work;
        this.receiver = receiver;
    }

    Lane start() {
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

    private Round await(Future<Round> round) throws InterruptedException {
        long start = System.currentTimeMillis();
        for (Duration wait = pace.patience(); ; wait = pace.pause()) {
            try {
                Round done = round.get(wait.toMillis(), TimeUnit.MILLISECONDS);
                return new Round(
                        Stream.concat(done.entries().stream(), Stream.of(own(Result.Status.PASS, "can be checked")))
                                .toList(),
                        done.spared());
            } catch (TimeoutException e) {
                report(failed("no answer for " + Words.time(System.currentTimeMillis() - start)));
            } catch (ExecutionException e) {
                LOG.warn("Cannot check {}", name, e);
                return failed(ErrorReport.brief(Objects.requireNonNullElse(e.getCause(), e)));
            }
        }
    }

    /** Nothing is known of the lane's checks, so their alerts stay as they are. */
    private Round failed(String why) {
        return new Round(List.of(own(Result.Status.ERROR, why)), any -> true);
    }

    private Round.Entry own(Result.Status status, String message) {
        return new Round.Entry(
                new Result(name, "monitor", "", status, message, System.currentTimeMillis()), pace.sustain());
    }

    private void report(Round round) {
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
