package dev.skep.mysqlcdc.server;

import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * MySQL describes a member of an ENUM or SET with a question mark for each character beyond three bytes of UTF-8. Only
 * the table's rows show the true text.
 */
final class MemberLabels {
    private static final List<String> WIDE = List.of("utf8mb4", "utf16", "utf16le", "utf32", "gb18030");

    private final Server server;
    private final Map<List<Object>, List<String>> known = new HashMap<>();

    MemberLabels(Server server) {
        this.server = server;
    }

    TableSchema correct(TableSchema schema) {
        return schema.map(column -> {
            ColumnType type = column.type();
            if (!WIDE.contains(type.encoding().charset())
                    || type.members().stream().noneMatch(member -> member.contains("?"))) {
                return column;
            }
            return column.withType(type.withMembers(known.computeIfAbsent(
                    List.of(schema.name(), column.name(), type), key -> fromRows(schema.name(), column))));
        });
    }

    private List<String> fromRows(MysqlTableName table, MysqlColumn column) {
        List<String> members = new ArrayList<>(column.type().members());
        members.replaceAll(member -> member.contains("?") ? ColumnType.UNKNOWN_MEMBER : member);
        String name = MysqlTableName.quote(column.name());
        boolean set = column.type().kind() == ColumnType.Kind.SET;
        for (Map.Entry<Long, String> value : server.query(
                "SELECT DISTINCT CAST(" + name + " AS UNSIGNED), CAST(" + name + " AS CHAR) FROM " + table.sql()
                        + " WHERE " + name + " + 0 <> 0",
                row -> Map.entry(row.getBigDecimal(1).longValue(), row.getString(2)))) {
            if (!set) {
                members.set((int) (value.getKey() - 1), value.getValue());
                continue;
            }
            long bits = value.getKey();
            String[] labels = value.getValue().split(",", -1);
            for (int i = 0; labels.length == Long.bitCount(value.getKey()) && i < labels.length; i++) {
                members.set(Long.numberOfTrailingZeros(bits), labels[i]);
                bits &= bits - 1;
            }
        }
        return List.copyOf(members);
    }
}
