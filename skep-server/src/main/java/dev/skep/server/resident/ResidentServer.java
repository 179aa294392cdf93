package dev.skep.server.resident;

import dev.skep.jobs.Caller;
import dev.skep.ops.alert.Channel;
import dev.skep.ops.check.CheckPlan;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.server.ClientEndpoint;
import dev.skep.server.check.Checking;
import dev.skep.server.gateway.GatewayEndpoint;
import dev.skep.server.hive.HiveEndpoint;
import dev.skep.server.http.AccessControl;
import dev.skep.server.monitor.Monitor;
import dev.skep.server.security.Credentials;
import dev.skep.server.session.SessionRegistry;
import dev.skep.server.supervisor.Supervisor;
import dev.skep.server.web.Actions;
import dev.skep.server.web.WebServer;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The resident process: the sessions and their endpoints, the supervisor, the checks and the console. */
public final class ResidentServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ResidentServer.class);

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final Map<String, String> addresses = new LinkedHashMap<>();
    private final Supervisor supervisor;

    /**
     * What the server watches.
     *
     * @param requestsCompactions whether it asks again for a compaction that has stalled
     */
    public record Checks(
            HistoryDatabase history, CheckPlan plan, List<Channel> channels, boolean requestsCompactions) {}

    /** Starts every part, or none. */
    public ResidentServer(
            Workspace workspace,
            SessionConfig config,
            ServerSettings settings,
            Checks checks,
            Actions actions,
            Caller caller) {
        try {
            Monitor monitor = own(new Monitor(
                    new Checking(workspace, config, checks.history()),
                    checks.history(),
                    checks.plan(),
                    checks.channels(),
                    caller));
            SessionRegistry sessions = own(new SessionRegistry(workspace, config, settings.limits()));
            Credentials credentials = settings.credentials();
            AccessControl access = new AccessControl(credentials, settings.hostNames());
            serve(
                    "console",
                    new WebServer(
                            settings.console(),
                            access,
                            checks.history(),
                            monitor::jobs,
                            workspace.services()::flinkIfRunning,
                            actions));

            serve("sql", new HiveEndpoint(settings.sql(), credentials, sessions));
            serve("gateway", new GatewayEndpoint(settings.gateway(), access, sessions));

            supervisor = own(new Supervisor(workspace, caller));
            monitor.start(checks.requestsCompactions());
            supervisor.start();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private <P extends AutoCloseable> P own(P part) {
        parts.push(part);
        return part;
    }

    private void serve(String name, ClientEndpoint endpoint) {
        addresses.put(name, own(endpoint).address());
    }

    /** Those of the console and the endpoints, by their names. */
    public Map<String, String> addresses() {
        return Collections.unmodifiableMap(addresses);
    }

    /** Stops the supervised streams with savepoints, before the embedded services stop. */
    public void stopStreams() {
        supervisor.stopStreams();
    }

    /** Ends the clients' sessions. Jobs that no statement waits for go on. */
    @Override
    public void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("Cannot stop a part of the server", e);
            }
        }
    }
}
