package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_MISMATCH;

import dev.skep.mysqlcdc.schema.Charsets;
import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.CodeTable;
import dev.skep.mysqlcdc.server.Server;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Where a subscription's columns are in the rows of one table, for as long as its schema stays the same. */
public final class Layout {
    /** In place of a column's id: the column is added later in the binlog, and is NULL until then. */
    static final Object NOT_YET = new Object();

    private final TableSchema schema;
    private final List<String> names;
    private final int[] indexes;
    private final BitSet wanted = new BitSet();
    private final BitSet decoded = new BitSet();
    private final BitSet blank = new BitSet();
    private final List<Integer> key = new ArrayList<>();
    private final List<Integer> allKeys = new ArrayList<>();
    private final Map<String, CodeTable> codeTables = new HashMap<>();

    /** Fits a subscription to a table, or throws. */
    public static Layout of(TableSchema schema, Subscription subscription, Server server) {
        return of(schema, subscription, server, Map.of());
    }

    /** @param later the ids of the wanted columns that get their names further on in the binlog */
    static Layout of(TableSchema schema, Subscription subscription, Server server, Map<String, Object> later) {
        Layout layout = new Layout(schema, subscription, later);
        if (!schema.isAbsent()) {
            layout.findKey(subscription.key(schema));
            layout.loadCodeTables(server);
            subscription.check(layout, server);
        }
        return layout;
    }

    private Layout(TableSchema schema, Subscription subscription, Map<String, Object> later) {
        this.schema = schema;
        names = schema.isAbsent() ? List.of() : subscription.columns(schema);
        indexes = new int[names.size()];
        List<Object> ids = schema.columns().stream().map(MysqlColumn::id).toList();
        for (int i = 0; i < indexes.length; i++) {
            String name = names.get(i);
            int index = schema.indexOf(name);
            indexes[i] = index >= 0 ? index : ids.indexOf(later.getOrDefault(name, NOT_YET));
            if (indexes[i] >= 0) {
                wanted.set(indexes[i]);
            } else if (!NOT_YET.equals(later.get(name))) {
                throw SOURCE_MISMATCH.error(
                        "MySQL's table " + schema.name() + " has no column " + name,
                        schema.columns().stream()
                                .map(MysqlColumn::name)
                                .collect(Collectors.joining(", ", "It has ", ".")),
                        "Give the column its name in MySQL, or take it out of the declaration, and run the job again.");
            }
        }
        decoded.or(wanted);
        schema.identifyingKeys().forEach(parts -> parts.forEach(part -> decoded.set(schema.indexOf(part))));
        subscription
                .chunkColumn()
                .map(schema::indexOf)
                .filter(index -> index >= 0)
                .ifPresent(decoded::set);
        for (int i = 0; i < ids.size(); i++) {
            blank.set(i, !wanted.get(i) && schema.columns().get(i).complete());
        }
    }

    private void findKey(List<String> declared) {
        List<String> inMysql = declared.stream()
                .flatMap(name -> column(names.indexOf(name)).stream())
                .map(MysqlColumn::name)
                .toList();
        Optional<List<String>> found =
                declared.isEmpty() ? schema.identifyingKeys().stream().findFirst() : schema.keyWithin(inMysql);
        if (found.isEmpty() && !declared.isEmpty()) {
            throw SOURCE_MISMATCH.error(
                    "the declared key (" + String.join(", ", declared) + ") is not unique in MySQL's table "
                            + schema.name(),
                    schema.identifyingKeys().isEmpty()
                            ? "That table has no primary key, and no unique key of NOT NULL columns. Give it one."
                            : "Declare its key, ("
                                    + String.join(", ", schema.identifyingKeys().get(0)) + ").",
                    "If the job has run before, empty the tables that it writes, and run it with --fresh.");
        }
        found.ifPresent(parts -> parts.forEach(part -> key.add(schema.indexOf(part))));
        allKeys.addAll(key);
        inMysql.forEach(part -> allKeys.add(schema.indexOf(part)));
    }

    private void loadCodeTables(Server server) {
        wanted.stream()
                .mapToObj(index -> schema.columns().get(index).type())
                .filter(ColumnType::isText)
                .map(type -> type.encoding().charset())
                .filter(Charsets::needsCodeTable)
                .forEach(charset -> codeTables.put(charset, server.codeTable(charset)));
    }

    /** The text of a wanted column's value. */
    public String decode(byte[] text, String charset) throws CharacterCodingException {
        CodeTable table = codeTables.get(charset);
        return table == null ? Charsets.decode(text, charset) : table.decode(text);
    }

    public TableSchema schema() {
        return schema;
    }

    List<String> names() {
        return names;
    }

    /** The place in a row of the subscription's column with this number, or -1 if the table does not have it yet. */
    public int index(int number) {
        return indexes[number];
    }

    public Optional<MysqlColumn> column(int number) {
        return indexes[number] < 0
                ? Optional.empty()
                : Optional.of(schema.columns().get(indexes[number]));
    }

    /** The places of the columns of the table's key that the subscription relies on. It is empty without a key. */
    List<Integer> key() {
        return key;
    }

    /** The places of the columns of {@link #key} and of the subscription's own key, which can have more. */
    List<Integer> allKeys() {
        return allKeys;
    }

    boolean wants(int index) {
        return wanted.get(index);
    }

    /** The wanted columns, and those of keys. */
    BitSet decoded() {
        return decoded;
    }

    /** The columns that are not wanted, and have been NULL in every row so far. */
    BitSet blank() {
        return blank;
    }
}
