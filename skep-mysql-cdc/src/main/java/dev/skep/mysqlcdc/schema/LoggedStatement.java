package dev.skep.mysqlcdc.schema;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What a statement in the binlog does to tables. Column definitions are parsed only when they are asked for, so a
 * statement about another table cannot stop a job.
 */
public sealed interface LoggedStatement {

    /** Throws a {@link DdlException} if it cannot be told which tables the statement is about. */
    static LoggedStatement parse(String sql, StatementSettings session) {
        return new LoggedStatementParser(new DdlTokens(sql, session)).parse();
    }

    /** The tables that it makes, changes or removes. */
    List<MysqlTableName> tables();

    /** Changes no table's rows or columns. */
    record Other() implements LoggedStatement {
        @Override
        public List<MysqlTableName> tables() {
            return List.of();
        }
    }

    record Truncate(List<MysqlTableName> tables) implements LoggedStatement {}

    record DropTables(List<MysqlTableName> tables) implements LoggedStatement {}

    record DropDatabase(String database) implements LoggedStatement {
        @Override
        public List<MysqlTableName> tables() {
            return List.of();
        }
    }

    /** Its tables are in pairs: an old name, then the new one. */
    record Rename(List<MysqlTableName> tables) implements LoggedStatement {}

    /**
     * A write that was logged as its text.
     *
     * @param tables every name in it that may be that of a table it writes, or none if it calls a routine
     */
    record Write(List<MysqlTableName> tables) implements LoggedStatement {}

    /** What an ALTER TABLE does to rows, without an event for any. */
    enum RowChange {
        NONE,
        DROPS_PARTITION,
        REPLACES_ROWS
    }

    final class CreateTable implements LoggedStatement {
        private final MysqlTableName name;
        private final boolean ifNotExists;
        private final DdlTokens body;

        CreateTable(MysqlTableName name, boolean ifNotExists, DdlTokens body) {
            this.name = name;
            this.ifNotExists = ifNotExists;
            this.body = body;
        }

        @Override
        public List<MysqlTableName> tables() {
            return List.of(name);
        }

        public boolean ifNotExists() {
            return ifNotExists;
        }

        public Optional<MysqlTableName> like() {
            DdlTokens rest = body.rest();
            return rest.accept("LIKE") || rest.accept("(", "LIKE") ? Optional.of(rest.table()) : Optional.empty();
        }

        public TableSchema schema(Encoding ofDatabase) {
            DdlTokens rest = body.rest();
            TableEditor editor = new TableEditor(TableSchema.absent(name), rest.session(), ofDatabase);
            rest.group().forEach(editor::add);
            editor.options(rest);
            return editor.finish();
        }

        public List<ForeignKey> foreignKeys() {
            return body.rest().group().stream()
                    .filter(item -> item.skipPast("FOREIGN", "KEY"))
                    .map(ForeignKey::parse)
                    .toList();
        }
    }

    /** Also CREATE INDEX and DROP INDEX. */
    final class AlterTable implements LoggedStatement {
        private final MysqlTableName name;
        private final List<MysqlTableName> others;
        private final RowChange rowChange;
        private final StatementSettings session;
        private final Consumer<TableEditor> edit;

        AlterTable(
                MysqlTableName name,
                List<MysqlTableName> others,
                RowChange rowChange,
                StatementSettings session,
                Consumer<TableEditor> edit) {
            this.name = name;
            this.others = others;
            this.rowChange = rowChange;
            this.session = session;
            this.edit = edit;
        }

        /** The altered table, and then any that it is renamed to or exchanges a partition with. */
        @Override
        public List<MysqlTableName> tables() {
            return Stream.concat(Stream.of(name), others.stream()).toList();
        }

        public RowChange rowChange() {
            return rowChange;
        }

        public TableSchema applyTo(TableSchema table, Encoding ofDatabase) {
            TableEditor editor = new TableEditor(table, session, ofDatabase);
            edit.accept(editor);
            return editor.finish();
        }

        /** Whether it adds, drops, renames or redefines a column. */
        public boolean changesColumns() {
            TableEditor editor = new TableEditor(TableSchema.absent(name), session, Encoding.UNSTATED);
            try {
                edit.accept(editor);
                return editor.changesColumns();
            } catch (DdlException namesAColumn) {
                return true;
            }
        }
    }
}
