package dev.skep.sql.compat;

import dev.skep.core.table.TableName;
import dev.skep.flink.runtime.ClientChecks;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.ingest.Connectors;
import dev.skep.jobs.run.JobPlan;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.script.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.gateway.service.operation.OperationExecutor;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.resource.ResourceManager;

/** Starts the job of a statement that writes rows, with Skep's checks of its keys and values. */
record WriteJobs(Planners planners, Connectors connectors, SessionCatalogs registry) {
    /** As {@link SqlEngine#submit}. */
    Optional<JobPlan> submit(
            Step step, Configuration options, SqlEngine.Retry earlier, Consumer<JobPlan> beforeSubmission) {
        AtomicReference<JobPlan> planned = new AtomicReference<>();
        Runnable protectPlan = PlanFile.protection(step, registry::metastore);
        connectors.beginJob(earlier.startOffsets(), earlier.savedOrigins());
        try (ResourceManager resources = planners.resources().copy()) {
            Configuration job = planners.settings();
            job.addAll(options);
            job.addAll(earlier.deadLetterOptions());
            DeadLetterTables deadLetters = new DeadLetterTables(planners.catalogs(), job);
            OperationExecutor executor =
                    planners.executor(step, scan -> Optional.of(deadLetters.of(scan)), (graph, bounded) -> {
                        protectPlan.run();
                        JobPlan plan = OperatorNames.assign(graph, connectors.inputs(), bounded);
                        beforeSubmission.accept(plan);
                        planned.set(plan);
                    });
            TableEnvironmentImpl planner = (TableEnvironmentImpl) executor.getTableEnvironment(resources, options);
            step.editedTable().ifPresentOrElse(table -> edit(planner, table, step.sql()), () -> start(planner, step));
            return Optional.ofNullable(planned.get());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            connectors.endJob();
            protectPlan.run();
        }
    }

    private void edit(TableEnvironmentImpl planner, TableName name, String query) {
        try (EditedTable table = new EditedTable(
                planners.catalogs(), planners.catalogs().getTableOrError(SqlEngine.identifierOf(name)))) {
            planner.executeInternal(List.of(table.insert(planner.sqlQuery(query))));
        }
    }

    private void start(TableEnvironmentImpl planner, Step step) {
        Optional<RowChanges> changes = RowChanges.of(planner, step.statement());
        if (changes.isPresent()) {
            ClientChecks.declare(planner.getConfig());
            try (RowChanges open = changes.get()) {
                planner.executeInternal(List.of(open.toInsert()));
            }
            return;
        }
        Operation operation = Planners.parse(planner, step.sql());
        if (operation instanceof CreateTableASOperation create) {
            if (!exists(create)) {
                planner.executeInternal(create.getCreateTableOperation());
            }
            operation = create.toSinkModifyOperation(planners.catalogs());
        }
        List<ModifyOperation> writes = operation instanceof StatementSetOperation set
                ? set.getOperations()
                : operation instanceof ModifyOperation one ? List.of(one) : List.of();
        if (writes.isEmpty()) {
            planner.executeInternal(operation);
        } else {
            ClientChecks.declare(planner.getConfig());
            planner.executeInternal(writes.stream()
                    .map(KeyedTargets::declare)
                    .map(write -> NarrowingChecks.add(write, planner))
                    .toList());
        }
    }

    boolean createsExistingTable(Step step) {
        return step.statement() instanceof ObjectStatement.CreateTableAs
                && planners.parse(step.sql()) instanceof CreateTableASOperation create
                && exists(create);
    }

    private boolean exists(CreateTableASOperation create) {
        return planners.catalogs()
                .getTable(create.getCreateTableOperation().getTableIdentifier())
                .isPresent();
    }
}
