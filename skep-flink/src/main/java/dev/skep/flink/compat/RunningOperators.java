package dev.skep.flink.compat;

import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/** What a running operator can learn of itself and of its TaskManager. */
public final class RunningOperators {
    private RunningOperators() {}

    /** The id under which checkpoints hold the operator's state. */
    public static String idOf(AbstractStreamOperator<?> operator) {
        return operator.getOperatorID().toString();
    }

    /** A directory on the TaskManager's disk, which Flink removes when that stops. */
    public static String localDirectoryOf(AbstractStreamOperator<?> operator) {
        return operator.getContainingTask()
                .getEnvironment()
                .getIOManager()
                .getSpillingDirectories()[0]
                .getPath();
    }
}
