package dev.skep.hiveql.compat.planner;

import java.util.Collections;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.RuleSets;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRuleSetProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import scala.Option;

/**
 * Flink's optimizers, without the rules that change an answer. The operator ids in savepoints hash the text of a
 * stream's plan, so there a correction may change only plans that are wrong.
 */
public final class CorrectedPrograms implements CalciteConfig {
    /** Flink's own rule also drops columns below an INTERSECT ALL or an EXCEPT ALL, which compare them. */
    private static final RelOptRule PROJECTION_INTO_UNION = CoreRules.PROJECT_SET_OP_TRANSPOSE
            .config
            .withOperandSupplier(project -> project.operand(LogicalProject.class)
                    .oneInput(union -> union.operand(Union.class).anyInputs()))
            .toRule();

    /**
     * Waits until DISTINCT has been expanded. A SUM that is reduced both before and after becomes an alternative for its
     * own input, and the optimizer never ends.
     */
    private static final RelOptRule REDUCTION_WITHOUT_DISTINCT = CoreRules.AGGREGATE_REDUCE_FUNCTIONS
            .config
            .withOperandSupplier(operand -> operand.operand(LogicalAggregate.class)
                    .predicate(aggregate -> aggregate.getAggCallList().stream()
                            .noneMatch(call -> call.isDistinct() && !call.isApproximate()))
                    .anyInputs())
            .toRule();

    private final ReadableConfig settings;

    public CorrectedPrograms(ReadableConfig settings) {
        this.settings = settings;
    }

    @Override
    public Option<FlinkChainedProgram<BatchOptimizeContext>> getBatchProgram() {
        FlinkChainedProgram<BatchOptimizeContext> program = FlinkBatchProgram.buildProgram(settings);
        correct(program);
        program.addBefore(
                FlinkBatchProgram.DEFAULT_REWRITE(),
                "stack_windows",
                (root, context) -> root.accept(new WindowStacker()));
        program.addBefore(
                FlinkBatchProgram.PHYSICAL(),
                "unsort_aggregates",
                (root, context) -> root.accept(new UnsortedAggregates()));
        // It does not renumber the constants in a frame's bounds. The stacked windows have no unused columns anyway.
        rules(program, FlinkBatchProgram.DEFAULT_REWRITE()).remove(RuleSets.ofList(CoreRules.PROJECT_WINDOW_TRANSPOSE));
        replace(rules(program, FlinkBatchProgram.LOGICAL()), AggregateBelowJoin.FLINKS, AggregateBelowJoin.CORRECTED);
        replace(
                rules(program, FlinkBatchProgram.LOGICAL()),
                CoreRules.AGGREGATE_REDUCE_FUNCTIONS,
                REDUCTION_WITHOUT_DISTINCT);
        return Option.apply(program);
    }

    @Override
    public Option<FlinkChainedProgram<StreamOptimizeContext>> getStreamProgram() {
        FlinkChainedProgram<StreamOptimizeContext> program = FlinkStreamProgram.buildProgram(settings);
        correct(program);
        replace(rules(program, FlinkStreamProgram.DEFAULT_REWRITE()), WindowConstants.FLINKS, new WindowConstants());
        return Option.apply(program);
    }

    /** The phases have the same names in both modes. */
    private static <C extends FlinkOptimizeContext> void correct(FlinkChainedProgram<C> program) {
        program.addFirst("hide_self_comparisons", (root, context) -> root.accept(new SelfComparisons()));
        program.addBefore(
                FlinkBatchProgram.DECORRELATE(),
                "keep_null_correlations",
                (root, context) -> root.accept(new NullableCorrelations()));
        // Two columns may have become the same once constants were folded.
        program.addBefore(
                FlinkBatchProgram.PREDICATE_PUSHDOWN(),
                "hide_new_self_comparisons",
                (root, context) -> root.accept(new SelfComparisons()));
        replace(
                rules(program, FlinkBatchProgram.PROJECT_REWRITE()),
                CoreRules.PROJECT_SET_OP_TRANSPOSE,
                PROJECTION_INTO_UNION);
        program.getProgramNames()
                .forEach(phase ->
                        BoundedSimplification.install(program.get(phase).get()));
        FlinkRuleSetProgram<C> logical = rules(program, FlinkBatchProgram.LOGICAL());
        replace(logical, CoreRules.PROJECT_SET_OP_TRANSPOSE, PROJECTION_INTO_UNION);
        replace(logical, ProjectionIntoAggregate.FLINKS, ProjectionIntoAggregate.CORRECTED);
    }

    /** In its place, since the order of the rules decides between plans of equal cost. */
    private static void replace(FlinkRuleSetProgram<?> rules, RelOptRule flinks, RelOptRule own) {
        if (!Collections.replaceAll(rules.rules(), flinks, own)) {
            throw new LinkageError("This Flink's optimizer lacks the rule " + flinks);
        }
    }

    private static <C extends FlinkOptimizeContext> FlinkRuleSetProgram<C> rules(
            FlinkChainedProgram<C> program, String phase) {
        return program.getFlinkRuleSetProgram(phase).get();
    }

    @Override
    public boolean replacesSqlOperatorTable() {
        return false;
    }

    @Override
    public Option<SqlOperatorTable> getSqlOperatorTable() {
        return Option.empty();
    }

    @Override
    public Option<SqlParser.Config> getSqlParserConfig() {
        return Option.empty();
    }

    @Override
    public Option<SqlToRelConverter.Config> getSqlToRelConverterConfig() {
        return Option.empty();
    }
}
