package dev.skep.sql.compat;

import dev.skep.flink.compat.overflow.OverflowChecks;
import dev.skep.flink.compat.planner.CheckingPlannerConfig;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.compat.PlannerCorrections;
import dev.skep.ingest.Connectors;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import dev.skep.ingest.dirty.DeadLetterTable;
import dev.skep.jobs.cluster.Destination;
import dev.skep.sql.script.Step;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.gateway.service.context.SessionContext;
import org.apache.flink.table.gateway.service.operation.OperationExecutor;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.resource.ResourceManager;
import org.jspecify.annotations.Nullable;

/** Makes the planners of one session. Flink's gateway makes a new one for each statement, over the session's state. */
final class Planners {
    private final SessionContext session;
    private final Connectors connectors;
    private final Destination destination;
    private volatile @Nullable TableEnvironmentInternal latest;

    Planners(SessionContext session, Connectors connectors, Destination destination) {
        this.session = session;
        this.connectors = connectors;
        this.destination = destination;
    }

    /** A planner that starts no job. */
    TableEnvironmentImpl next() {
        return next(new Configuration());
    }

    TableEnvironmentImpl next(Configuration options) {
        return (TableEnvironmentImpl)
                corrected(session.createOperationExecutor(options).getTableEnvironment());
    }

    /** The session's catalogs, which can resolve a table only once some planner has been made. */
    CatalogManager resolvingCatalogs() {
        return (latest == null ? next() : latest).getCatalogManager();
    }

    /** The planner that is at work now. */
    TableEnvironmentInternal latest() {
        return Objects.requireNonNull(latest);
    }

    /** Runs a step, and lets the gate see each job before the cluster does. */
    OperationExecutor executor(
            Step step, Function<Scan, Optional<DeadLetterTable>> deadLetterTables, JobEnvironment.Gate gate) {
        OverflowChecks overflow = step.dialect() == Dialect.HIVE ? OverflowChecks.DECIMALS : OverflowChecks.ALL;
        return new OperationExecutor(
                session,
                (settings, loader) -> new JobEnvironment(
                        settings, loader, deadLetterTables, connectors::warn, destination, overflow, gate)) {
            @Override
            public TableEnvironmentInternal getTableEnvironment(ResourceManager resources, Configuration options) {
                TableEnvironmentInternal planner = corrected(super.getTableEnvironment(resources, options));
                CheckingPlannerConfig.install(planner.getConfig());
                return planner;
            }
        };
    }

    private TableEnvironmentInternal corrected(TableEnvironmentInternal planner) {
        TableEnvironmentInternal corrected = PlannerCorrections.install(planner);
        latest = corrected;
        return corrected;
    }

    static Operation parse(TableEnvironmentInternal planner, String sql) {
        return new MissingTableHint(planner.getCatalogManager())
                .explaining(() -> planner.getParser().parse(sql).get(0));
    }

    Operation parse(String sql) {
        return parse(next(), sql);
    }

    CatalogManager catalogs() {
        return session.getSessionState().catalogManager;
    }

    ResourceManager resources() {
        return session.getSessionState().resourceManager;
    }

    Configuration settings() {
        return new Configuration(session.getSessionConf());
    }

    ZoneId zone() {
        String zone = settings().get(TableConfigOptions.LOCAL_TIME_ZONE);
        return zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
                ? ZoneId.systemDefault()
                : ZoneId.of(zone);
    }
}
