package dev.skep.ops.doctor;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.ops.survey.Humanize;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * One of the doctor's checks, before it has run.
 *
 * @param subject the server or directory that is asked, for the message if there is no answer
 */
public record Probe(String check, String subject, Callable<List<Finding>> work) {
    /** Runs the probes at once, in threads that cannot keep the process alive. The findings are in the order of the probes. */
    public static List<Finding> runAll(List<Probe> probes, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        List<FutureTask<List<Finding>>> tasks =
                probes.stream().map(probe -> new FutureTask<>(probe.work)).toList();
        tasks.forEach(task -> SharedThreads.start("skep-doctor", task));
        List<Finding> findings = new ArrayList<>();
        for (int i = 0; i < probes.size(); i++) {
            Probe probe = probes.get(i);
            String fix = "Check " + probe.subject + ".";
            try {
                findings.addAll(tasks.get(i).get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS));
            } catch (TimeoutException e) {
                findings.add(Finding.fail(
                        probe.check,
                        "no answer from %s in %s".formatted(probe.subject, Humanize.time(limit.toMillis())),
                        "Check that it runs, and that no firewall drops the connection."));
            } catch (ExecutionException e) {
                SkepException expected = ExceptionUtils.throwableOfType(e, SkepException.class);
                findings.add(
                        expected != null
                                ? Finding.of(probe.check, expected, fix)
                                : Finding.fail(
                                        probe.check,
                                        ExceptionUtils.getRootCauseMessage(e)
                                                .lines()
                                                .findFirst()
                                                .orElse(""),
                                        fix));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new SkepException(ErrorCode.INTERRUPTED, e, "stopped before the end");
            }
        }
        return findings;
    }
}
