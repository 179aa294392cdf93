package dev.skep.sql.compat;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;

import dev.skep.flink.dirty.Fits;
import dev.skep.flink.narrowing.NarrowingCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.types.logical.RowType;

/** Puts a check before each of an INSERT's implicit casts that could lose a value. The sink sees only what is left. */
final class NarrowingChecks {
    private NarrowingChecks() {}

    static ModifyOperation add(ModifyOperation write, TableEnvironmentImpl planner) {
        if (!(write instanceof SinkModifyOperation insert) || insert.isUpdate() || insert.isDelete()) {
            return write;
        }
        ContextResolvedTable table = insert.getContextResolvedTable();
        RowType target = (RowType) table.getResolvedSchema().toSinkRowDataType().getLogicalType();
        List<Column> given = insert.getChild().getResolvedSchema().getColumns();

        if (given.size() != target.getFieldCount()) {
            return write;
        }
        boolean checkText = NarrowingCheck.checksText(planner.getConfig());
        Expression[] values = new Expression[given.size()];
        List<String> key = table.getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElse(List.of());
        List<Expression> keyChecks = new ArrayList<>();
        boolean streaming = planner.getConfig().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
        boolean narrows = false;
        for (int i = 0; i < values.length; i++) {
            String name = given.get(i).getName();
            Optional<Fits> check = NarrowingCheck.ifNarrowing(
                            table.getIdentifier().getObjectName() + "."
                                    + target.getFieldNames().get(i),
                            given.get(i).getDataType().getLogicalType(),
                            target.getTypeAt(i),
                            checkText)
                    .map(Fits::new);
            narrows |= check.isPresent();
            if (streaming && key.contains(target.getFieldNames().get(i))) {
                // Always true. The planner would not know a key that has been through a function for the same key.
                check.ifPresent(fits ->
                        keyChecks.add(call(fits, $(name)).isEqual($(name)).or($(name).isNull())));
                values[i] = $(name);
            } else {
                values[i] = check.map(fits -> call(fits, $(name)).as(name)).orElse($(name));
            }
        }
        if (!narrows) {
            return write;
        }
        Table rows = planner.createTable(insert.getChild());
        for (Expression check : keyChecks) {
            rows = rows.filter(check);
        }
        return new SinkModifyOperation(
                table,
                rows.select(values).getQueryOperation(),
                insert.getStaticPartitions(),
                insert.getTargetColumns(),
                insert.isOverwrite(),
                insert.getDynamicOptions());
    }
}
