package dev.skep.server.hive;

import java.sql.Types;
import java.util.stream.Stream;
import org.apache.hive.service.rpc.thrift.TTypeId;
import org.jspecify.annotations.Nullable;

/** Hive's types as its clients know them, in the order in which HiveServer2 lists them. */
enum WireType {
    VOID(TTypeId.NULL_TYPE, Types.NULL),
    BOOLEAN(TTypeId.BOOLEAN_TYPE, Types.BOOLEAN),
    TINYINT(TTypeId.TINYINT_TYPE, Types.TINYINT),
    SMALLINT(TTypeId.SMALLINT_TYPE, Types.SMALLINT),
    INT(TTypeId.INT_TYPE, Types.INTEGER),
    BIGINT(TTypeId.BIGINT_TYPE, Types.BIGINT),
    FLOAT(TTypeId.FLOAT_TYPE, Types.FLOAT),
    DOUBLE(TTypeId.DOUBLE_TYPE, Types.DOUBLE),
    STRING(TTypeId.STRING_TYPE, Types.VARCHAR),
    CHAR(TTypeId.CHAR_TYPE, Types.CHAR),
    VARCHAR(TTypeId.VARCHAR_TYPE, Types.VARCHAR),
    DATE(TTypeId.DATE_TYPE, Types.DATE),
    TIMESTAMP(TTypeId.TIMESTAMP_TYPE, Types.TIMESTAMP),
    TIMESTAMP_WITH_LOCAL_TIME_ZONE(TTypeId.TIMESTAMPLOCALTZ_TYPE, Types.OTHER),
    INTERVAL_YEAR_MONTH(TTypeId.INTERVAL_YEAR_MONTH_TYPE, Types.OTHER),
    INTERVAL_DAY_TIME(TTypeId.INTERVAL_DAY_TIME_TYPE, Types.OTHER),
    BINARY(TTypeId.BINARY_TYPE, Types.BINARY),
    DECIMAL(TTypeId.DECIMAL_TYPE, Types.DECIMAL),
    ARRAY(TTypeId.ARRAY_TYPE, Types.ARRAY),
    MAP(TTypeId.MAP_TYPE, Types.JAVA_OBJECT),
    STRUCT(TTypeId.STRUCT_TYPE, Types.STRUCT),
    UNIONTYPE(TTypeId.UNION_TYPE, Types.OTHER),
    USER_DEFINED(TTypeId.USER_DEFINED_TYPE, Types.OTHER);

    private final TTypeId id;
    private final int jdbcType;

    WireType(TTypeId id, int jdbcType) {
        this.id = id;
        this.jdbcType = jdbcType;
    }

    /** The kind of a type as the metastore spells it, such as {@code decimal(10,2)}. */
    static WireType named(String spelling) {
        String name = spelling.split("[(<]", 2)[0].strip();
        return Stream.of(values())
                .filter(type -> type.spelling().equalsIgnoreCase(name))
                .findFirst()
                .orElse(USER_DEFINED);
    }

    String spelling() {
        return this == TIMESTAMP_WITH_LOCAL_TIME_ZONE ? name().replace('_', ' ') : name();
    }

    TTypeId id() {
        return id;
    }

    int jdbcType() {
        return jdbcType;
    }

    boolean isNested() {
        return compareTo(ARRAY) >= 0;
    }

    /** Null unless it is a number. */
    @Nullable
    Integer mostDigits() {
        return switch (this) {
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case INT -> 10;
            case BIGINT -> 19;
            case FLOAT -> 7;
            case DOUBLE -> 15;
            case DECIMAL -> 38;
            default -> null;
        };
    }

    @Nullable
    Integer radix() {
        return mostDigits() == null ? null : 10;
    }
}
