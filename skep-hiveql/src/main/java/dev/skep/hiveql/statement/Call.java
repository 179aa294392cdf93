package dev.skep.hiveql.statement;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * CALL. Hive's statements that Flink has no syntax for are translated into calls of two procedures of the catalog.
 *
 * @param arguments those that are strings
 */
public record Call(List<String> procedure, List<String> arguments) implements Statement {
    /** The procedure that changes a table. */
    public static final String ALTER = "skep$alter";

    /** The procedure that describes a table or a database. */
    public static final String DESCRIBE = "skep$describe";

    /**
     * The arguments of {@link #ALTER}.
     *
     * @param partition each key of the PARTITION clause, followed by its value
     * @param arguments their meaning depends on the action
     */
    public record TableAction(List<String> table, String action, List<String> partition, List<String> arguments) {}

    @Override
    public Effect effect() {
        return systemProcedure().startsWith("show_") || procedure.contains(DESCRIBE)
                ? Effect.DESCRIPTION
                : Effect.CHANGE;
    }

    public boolean mayStartJob() {
        return effect() == Effect.CHANGE && !altersTable() && !systemProcedure().equals("clean");
    }

    public boolean altersTable() {
        return procedure.contains(ALTER);
    }

    /** Empty unless the procedure is {@link #ALTER}. */
    public Optional<TableAction> tableAction() {
        if (!altersTable()) {
            return Optional.empty();
        }
        List<String> table = new ArrayList<>(procedure);
        table.set(table.size() - 1, arguments.get(0));
        int end = 3 + 2 * Integer.parseInt(arguments.get(2));
        return Optional.of(new TableAction(
                table, arguments.get(1), arguments.subList(3, end), arguments.subList(end, arguments.size())));
    }

    private String systemProcedure() {
        return procedure.size() > 1 && procedure.get(0).equalsIgnoreCase("sys")
                ? procedure.get(1).toLowerCase(Locale.ROOT)
                : "";
    }
}
