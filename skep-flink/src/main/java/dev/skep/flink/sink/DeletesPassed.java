package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.compat.plan.StepEdits;
import dev.skep.flink.runtime.Failures;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Flink's function for ChangelogNormalize, with its state and its output. The side outputs have the same rows, and also
 * the deletes that it drops, as they came.
 */
final class DeletesPassed extends KeyedProcessFunction<RowData, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final KeyedProcessFunction<RowData, RowData, RowData> normalizer;
    private final OutputTag<RowData> plain;
    private final OutputTag<RowData> versioned;
    private final int[] required;

    private final class Noting implements Collector<RowData> {
        private final Context context;
        private final Collector<RowData> out;
        private boolean collected;

        Noting(Context context, Collector<RowData> out) {
            this.context = context;
            this.out = out;
        }

        @Override
        public void collect(RowData row) {
            collected = true;
            context.output(plain, row);
            context.output(versioned, row);
            out.collect(row);
        }

        @Override
        public void close() {}
    }

    @SuppressWarnings("unchecked") // The planner's functions all take and give rows.
    private DeletesPassed(KeyedProcessFunction<?, ?, ?> normalizer, PlanStep step, Set<Integer> required) {
        this.required = required.stream().mapToInt(Integer::intValue).toArray();
        this.normalizer = (KeyedProcessFunction<RowData, RowData, RowData>) normalizer;
        this.plain = StepEdits.tagFor(step, "with-deletes");
        this.versioned = StepEdits.tagFor(step, "with-versioned-deletes");
    }

    /**
     * Wraps the step's function, unless another sink has. Empty if the step runs another kind of function.
     *
     * @param required the fields without which the later steps cannot take a row
     */
    static Optional<DeletesPassed> installIn(PlanStep step, Set<Integer> required) {
        return StepEdits.keyedFunctionOf(step).map(function -> {
            if (function instanceof DeletesPassed installed) {
                return installed;
            }
            DeletesPassed passed = new DeletesPassed(function, step, required);
            StepEdits.replaceKeyedFunction(step, passed);
            return passed;
        });
    }

    OutputTag<RowData> output(boolean forVersions) {
        return forVersions ? versioned : plain;
    }

    @Override
    public void open(OpenContext context) throws Exception {
        normalizer.setRuntimeContext(getRuntimeContext());
        normalizer.open(context);
    }

    @Override
    public void processElement(RowData change, Context context, Collector<RowData> out) throws Exception {
        boolean deletes = change.getRowKind() == RowKind.DELETE;
        Noting noting = new Noting(context, out);
        normalizer.processElement(change, context, noting);
        if (!deletes) {
            return;
        }
        if (Arrays.stream(required).noneMatch(change::isNullAt)) {
            if (!noting.collected) {
                context.output(plain, change);
            }
            // Flink's delete has the version of the last row that came, which the table may have refused as late.
            context.output(versioned, change);
        } else if (!noting.collected) {
            throw Failures.forFlink(new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "cannot pass on the delete of a row that the job has not seen",
                    "It is a bare key, and the source declares a timestamp as NOT NULL. Take that away."));
        }
    }

    @Override
    public void close() throws Exception {
        normalizer.close();
    }
}
