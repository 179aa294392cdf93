package dev.skep.mysqlcdc.schema;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Applies the clauses of one CREATE TABLE or ALTER TABLE. As in MySQL, every clause names columns as they were before
 * the statement, except in FIRST, AFTER and new keys. A column whose values the statement rewrites is no longer complete.
 */
final class TableEditor {
    private record Edit(@Nullable String replaces, ColumnDefinition definition) {}

    private record Key(@Nullable String name, List<String> columns) {}

    private final TableSchema old;
    private final StatementSettings session;
    private final Encoding ofDatabase;
    private final List<Edit> edits = new ArrayList<>();
    private final Set<String> dropped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> renamed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, List<String>> keys;
    private final List<Key> newKeys = new ArrayList<>();
    private Encoding stated = Encoding.UNSTATED;
    private boolean converts;
    private boolean hiddenColumns;

    TableEditor(TableSchema old, StatementSettings session, Encoding ofDatabase) {
        this.old = old;
        this.session = session;
        this.ofDatabase = ofDatabase;
        this.keys = new LinkedHashMap<>(old.uniqueKeys());
        this.hiddenColumns = old.hiddenColumns();
    }

    /** A column, key or constraint. */
    void add(DdlTokens item) {
        String name = null;
        if (item.accept("CONSTRAINT") && !item.startsWithAny("PRIMARY", "UNIQUE", "FOREIGN", "CHECK")) {
            name = item.name();
        }
        if (item.accept("PRIMARY")) {
            addKey(TableSchema.PRIMARY, true, item);
        } else if (item.accept("UNIQUE")) {
            item.acceptAny("KEY", "INDEX");
            addKey(item.startsWithAny("(", "USING") ? name : item.name(), true, item);
        } else if (item.acceptAny("KEY", "INDEX")) {
            addKey(null, false, item);
        } else if (!item.startsWithAny("FOREIGN", "CHECK", "FULLTEXT", "SPATIAL", "PARTITION")) {
            define(null, item);
        }
    }

    void addKey(@Nullable String name, boolean unique, DdlTokens item) {
        while (!item.startsWith("(")) {
            item.skip();
        }
        List<DdlTokens> parts = item.group();
        if (parts.stream().anyMatch(part -> part.startsWith("("))) {
            hiddenColumns = true;
        } else if (unique) {
            newKeys.add(new Key(name, parts.stream().map(DdlTokens::name).toList()));
        }
    }

    private void define(@Nullable String replaces, DdlTokens item) {
        ColumnDefinition definition = ColumnDefinition.parse(item);
        List<String> key = List.of(definition.column().name());
        edits.add(new Edit(replaces, definition));
        if (definition.primary()) {
            newKeys.add(new Key(TableSchema.PRIMARY, key));
        }
        if (definition.unique()) {
            newKeys.add(new Key(null, key));
        }
    }

    /** One clause of an ALTER TABLE. */
    void alter(DdlTokens clause) {
        if (clause.accept("ADD")) {
            clause.accept("COLUMN");
            (clause.startsWith("(") ? clause.group() : List.of(clause)).forEach(this::add);
        } else if (clause.startsWithAny("MODIFY", "CHANGE")) {
            boolean renames = clause.next().is("CHANGE");
            clause.accept("COLUMN");
            String from = existing(renames ? clause.name() : clause.rest().name());
            renamed.put(from, clause.rest().name());
            define(from, clause);
        } else if (clause.accept("RENAME", "COLUMN")) {
            String from = existing(clause.name());
            clause.accept("TO");
            renamed.put(from, clause.name());
        } else if (clause.accept("RENAME", "INDEX") || clause.accept("RENAME", "KEY")) {
            List<String> key = keys.remove(clause.lowerCase());
            clause.accept("TO");
            if (key != null) {
                keys.put(clause.lowerCase(), key);
            }
        } else if (clause.accept("DROP")) {
            drop(clause);
        } else if (!clause.startsWithAny("ALTER", "RENAME", "ORDER")) {
            converts |= clause.accept("CONVERT", "TO");
            options(clause);
        }
    }

    private void drop(DdlTokens clause) {
        if (clause.accept("PRIMARY")) {
            keys.remove(TableSchema.PRIMARY);
        } else if (clause.acceptAny("INDEX", "KEY", "CONSTRAINT")) {
            keys.remove(clause.lowerCase());
        } else if (!clause.startsWithAny("FOREIGN", "CHECK", "PARTITION")) {
            clause.accept("COLUMN");
            dropped.add(existing(clause.name()));
        }
    }

    /** The table's options, of which only the character set matters. */
    void options(DdlTokens options) {
        while (options.hasNext()) {
            if (Encoding.comesNext(options)) {
                stated = stated.read(options);
            } else {
                options.skip();
            }
        }
    }

    private String existing(String name) {
        if (old.indexOf(name) < 0) {
            throw new DdlException("the table has no column " + name);
        }
        return name;
    }

    boolean changesColumns() {
        return converts || !edits.isEmpty() || !dropped.isEmpty() || !renamed.isEmpty();
    }

    TableSchema finish() {
        Encoding encoding = stated.charset().equals("default") ? ofDatabase : stated.orElse(old.encoding());
        encoding = encoding.orElse(ofDatabase);
        List<MysqlColumn> columns = new ArrayList<>();
        for (MysqlColumn column : old.columns()) {
            if (!dropped.contains(column.name())) {
                columns.add(kept(column, encoding));
            }
        }
        for (Edit edit : edits) {
            place(edit, columns, encoding);
        }
        if (columns.stream().map(column -> lower(column.name())).distinct().count() < columns.size()) {
            throw new DdlException("the table would have two columns of one name");
        }
        Map<String, List<String>> allKeys = finishKeys();
        List<String> primary = allKeys.getOrDefault(TableSchema.PRIMARY, List.of());
        boolean rewrites = columns.stream().anyMatch(this::isRewritten);
        columns.replaceAll(
                column -> primary.stream().anyMatch(column.name()::equalsIgnoreCase) ? column.notNull() : column);
        columns.replaceAll(column -> rewrites && column.generated() ? column.withComplete(false) : column);
        return new TableSchema(
                old.name(), List.copyOf(columns), Collections.unmodifiableMap(allKeys), encoding, hiddenColumns);
    }

    /** Whether the statement may have changed the values from which generated columns are computed. */
    private boolean isRewritten(MysqlColumn column) {
        return old.columns().stream()
                .filter(before -> before.id().equals(column.id()))
                .anyMatch(before -> !column.succeeding(before.withComplete(true), session.strict())
                        .complete());
    }

    private MysqlColumn kept(MysqlColumn column, Encoding encoding) {
        MysqlColumn next = column.withName(renamed.getOrDefault(column.name(), column.name()));
        boolean recomputed = false;
        for (Edit edit : edits) {
            if (column.name().equalsIgnoreCase(edit.replaces())) {
                next = edit.definition().in(encoding);
                recomputed = next.generated();
            }
        }
        next = converted(next, encoding).succeeding(column, session.strict());
        return recomputed ? next.withComplete(false) : next;
    }

    private MysqlColumn converted(MysqlColumn column, Encoding encoding) {
        return converts ? column.withType(column.type().in(encoding)) : column;
    }

    private void place(Edit edit, List<MysqlColumn> columns, Encoding encoding) {
        ColumnDefinition definition = edit.definition();
        String after = definition.after();
        MysqlColumn column;
        if (edit.replaces() == null) {
            column = converted(definition.in(encoding), encoding);
            column = definition.fillsRows() && !old.isAbsent() ? column.withComplete(false) : column;
        } else if (after != null) {
            column = columns.remove(position(columns, definition.column().name()));
        } else {
            return;
        }
        columns.add(after == null ? columns.size() : after.isEmpty() ? 0 : position(columns, after) + 1, column);
    }

    private static int position(List<MysqlColumn> columns, String name) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name().equalsIgnoreCase(name)) {
                return i;
            }
        }
        throw new DdlException("the table has no column " + name);
    }

    private Map<String, List<String>> finishKeys() {
        Map<String, List<String>> all = new LinkedHashMap<>();
        all.put(TableSchema.PRIMARY, List.of());
        keys.forEach((name, parts) -> all.put(
                name,
                parts.stream()
                        .filter(part -> !dropped.contains(part))
                        .map(part -> renamed.getOrDefault(part, part))
                        .toList()));
        for (Key key : newKeys) {
            String wanted =
                    lower(Objects.requireNonNullElse(key.name(), key.columns().get(0)));
            String name = wanted;
            for (int number = 2; key.name() == null && all.containsKey(name); number++) {
                name = wanted + "_" + number;
            }
            all.put(name, key.columns());
        }
        all.values().removeIf(List::isEmpty);
        return all;
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
