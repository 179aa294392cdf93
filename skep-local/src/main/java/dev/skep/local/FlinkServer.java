package dev.skep.local;

import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.FlinkToken;
import dev.skep.jobs.Secrets;
import dev.skep.local.compat.InProcessCluster;
import dev.skep.local.compat.SecretMaskingHandlerFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;

/**
 * A Flink session cluster in one process. It has no orderly stop: ending the process is the one way
 * to be sure that running jobs keep their checkpoints and get no outcome.
 */
final class FlinkServer implements EmbeddedServer {
    private static final int SLOTS = 64;
    private static final int MANAGED_MEGABYTES_PER_SLOT = 96;

    private final HomeLayout home;
    private volatile boolean ready;

    FlinkServer(HomeLayout home) {
        this.home = home;
    }

    @Override
    public void run(int port) throws Exception {
        System.setOut(SecretMaskingStream.around(System.out));
        System.setErr(SecretMaskingStream.around(System.err));
        Configuration configuration = Configuration.fromMap(settings(port));
        FlinkToken token = new FlinkToken(home.temporary(Service.FLINK));
        token.create(port);
        token.addTo(configuration);
        FileSystem.initialize(configuration, null);
        JobOutcomes outcomes = new JobOutcomes(home.jobOutcomes());
        Set<JobID> queries = ConcurrentHashMap.newKeySet();
        InProcessCluster cluster = new InProcessCluster(
                configuration,
                SLOTS,
                (job, options) -> {
                    Secrets.rememberThoseOf(options);
                    if (options.containsKey(EmbeddedServices.QUERY_OPTION)) {
                        queries.add(job);
                    }
                },
                (job, status) -> {
                    if (!queries.remove(job)) {
                        outcomes.write(job, status);
                    }
                });
        cluster.start();
        while (cluster.registeredSlots() < SLOTS) {
            Thread.sleep(20);
        }
        ready = true;
        // A cluster that has lost its task manager would accept jobs and never run them.
        while (cluster.isRunning() && cluster.registeredSlots() == SLOTS) {
            Thread.sleep(Duration.ofSeconds(5).toMillis());
        }
        throw new IOException("Flink met a fatal error.");
    }

    @Override
    public boolean isReady() {
        return ready;
    }

    private Map<String, String> settings(int port) {
        Map<String, String> settings = new HashMap<>();
        settings.put("rest.address", Service.HOST);
        settings.put("rest.bind-address", Service.HOST);
        settings.put("rest.bind-port", String.valueOf(port));
        settings.put("metrics.fetcher.update-interval", "1 s");
        settings.put("jobmanager.rpc.address", Service.HOST);
        settings.put("jobmanager.bind-host", Service.HOST);
        settings.put("taskmanager.host", Service.HOST);
        settings.put("taskmanager.bind-host", Service.HOST);
        // The console shows Flink's page for looking only. Skep's own commands stop jobs through the REST API.
        settings.put("web.submit.enable", "false");
        settings.put("web.cancel.enable", "false");
        settings.put("web.rescale.enable", "false");
        settings.put(SecretMaskingHandlerFactory.ENABLED.key(), "true");
        settings.put("security.delegation.tokens.enabled", "false");
        // Relative to the working directory, since Flink splits this option at commas and colons.
        settings.put("io.tmp.dirs", String.valueOf(home.temporary(Service.FLINK).getFileName()));

        // Managed memory is a ceiling, taken as sorts, joins and RocksDB need it. Network memory is taken at once.
        settings.put("taskmanager.memory.managed.size", SLOTS * MANAGED_MEGABYTES_PER_SLOT + "m");
        settings.put("taskmanager.memory.network.min", "256m");
        settings.put("taskmanager.memory.network.max", "256m");
        settings.put("taskmanager.network.sort-shuffle.min-buffers", "64");

        // Flink would gather requests for 50 ms, which is a fifth of a small query's time.
        settings.put("slotmanager.requirement-check.delay", "0 ms");
        // No more slots will come, so a job that needs too many fails instead of waiting.
        settings.put("resourcemanager.standalone.start-up-time", "5s");
        // Both ends are in this process: a missed heartbeat means a pause, such as a laptop's sleep.
        settings.put("heartbeat.timeout", "7d");
        return settings;
    }
}
