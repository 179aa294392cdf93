package dev.skep.hiveql.statement;

import java.util.List;

/** A statement that changes only the session. */
public sealed interface SessionStatement extends Statement {
    @Override
    default Effect effect() {
        return Effect.SESSION;
    }

    /**
     * The key or the value of a SET.
     *
     * @param value the text, without its quotes if it is a single token
     */
    record Operand(String text, String value, boolean startsWithString, boolean isSingleToken) {}

    /** SET 'key' = 'value', or Hive's spelling without quotes. */
    record SetOption(Operand key, Operand value) implements SessionStatement {}

    /** SET alone. */
    record ShowOptions() implements SessionStatement {}

    /** RESET. An empty key stands for all. */
    record ResetOption(String key) implements SessionStatement {}

    /** USE CATALOG. */
    record UseCatalog(String catalog) implements SessionStatement {}

    /** USE with a database's name. */
    record UseNamedDatabase(List<String> name) implements SessionStatement {}

    /** USE MODULES. */
    record UseModules() implements SessionStatement {}

    /** LOAD MODULE, ADD JAR and the like. */
    record OtherSessionCommand() implements SessionStatement {}
}
