package dev.skep.server.hive;

import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.ForeignKeyPart;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableSummary;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.catalog.FlinkTables;
import dev.skep.hiveql.flink.HeldTypes;
import dev.skep.hiveql.function.Builtins;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.value.Misuse;
import java.sql.DatabaseMetaData;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.hive.service.rpc.thrift.TGetColumnsReq;
import org.apache.hive.service.rpc.thrift.TGetCrossReferenceReq;
import org.apache.hive.service.rpc.thrift.TGetFunctionsReq;
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysReq;
import org.apache.hive.service.rpc.thrift.TGetSchemasReq;
import org.apache.hive.service.rpc.thrift.TGetTablesReq;
import org.jspecify.annotations.Nullable;

/** Answers JDBC's questions about the catalog from the metastore, with HiveServer2's columns. Hive has no catalogs. */
record CatalogAnswers(MetastoreConnection metastore) {
    static ReadyResult catalogs() {
        return new ReadyResult("TABLE_CAT");
    }

    static ReadyResult tableTypes() {
        ReadyResult result = new ReadyResult("TABLE_TYPE");
        Stream.of("TABLE", "VIEW", "MATERIALIZED_VIEW").forEach(type -> result.add(type));
        return result;
    }

    static ReadyResult types() {
        ReadyResult result = new ReadyResult("""
                TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:smallint
                CASE_SENSITIVE:boolean SEARCHABLE:smallint UNSIGNED_ATTRIBUTE:boolean FIXED_PREC_SCALE:boolean
                AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:smallint MAXIMUM_SCALE:smallint SQL_DATA_TYPE:int
                SQL_DATETIME_SUB:int NUM_PREC_RADIX:int""");
        for (WireType type : WireType.values()) {
            result.add(
                    type.spelling(),
                    type.jdbcType(),
                    type.mostDigits(),
                    null,
                    null,
                    null,
                    DatabaseMetaData.typeNullable,
                    type == WireType.STRING,
                    type.isNested() ? DatabaseMetaData.typePredNone : DatabaseMetaData.typeSearchable,
                    type.mostDigits() == null,
                    false,
                    false,
                    null,
                    0,
                    0,
                    null,
                    null,
                    type.radix());
        }
        return result;
    }

    /** @param names those of SHOW FUNCTIONS. As in HiveServer2, they belong to no catalog or database. */
    static ReadyResult functions(TGetFunctionsReq request, List<String> names) {
        ReadyResult result =
                new ReadyResult("FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME");
        if (StringUtils.isAllEmpty(request.getCatalogName(), request.getSchemaName())) {
            for (String name : matching(names, JdbcPattern.inAnyCase(request.getFunctionName()))) {
                boolean givesRows = Builtins.find(name)
                        .filter(function -> function.kind() == Kind.TABLE)
                        .isPresent();
                result.add(
                        null,
                        null,
                        name,
                        "",
                        givesRows ? DatabaseMetaData.functionReturnsTable : DatabaseMetaData.functionNoTable,
                        name);
            }
        }
        return result;
    }

    ReadyResult schemas(TGetSchemasReq request) {
        ReadyResult result = new ReadyResult("TABLE_SCHEM TABLE_CATALOG");
        databases(request.getSchemaName()).forEach(database -> result.add(database, ""));
        return result;
    }

    ReadyResult tables(TGetTablesReq request) {
        ReadyResult result = new ReadyResult("""
                TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME
                SELF_REFERENCING_COL_NAME REF_GENERATION""");
        JdbcPattern names = JdbcPattern.inAnyCase(request.getTableName());
        List<String> types = Objects.requireNonNullElse(request.getTableTypes(), List.of());
        for (String database : databases(request.getSchemaName())) {
            for (TableSummary table : new Tables(metastore).summaries(database)) {
                String type = jdbcTypeOf(table);
                if (names.matches(table.name())
                        && (types.isEmpty() || types.stream().map(String::strip).anyMatch(type::equalsIgnoreCase))) {
                    result.add("", database, table.name(), type, table.comment());
                }
            }
        }
        return result;
    }

    private static String jdbcTypeOf(TableSummary table) {
        return switch (table.type()) {
            case "VIRTUAL_VIEW" -> "VIEW";
            case "MATERIALIZED_VIEW" -> "MATERIALIZED_VIEW";
            default -> "TABLE";
        };
    }

    ReadyResult columns(TGetColumnsReq request) {
        ReadyResult result = new ReadyResult("""
                TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int
                BUFFER_LENGTH:tinyint DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF
                SQL_DATA_TYPE:int SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE
                SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:smallint IS_AUTO_INCREMENT""");
        Tables tables = new Tables(metastore);
        JdbcPattern tableNames = JdbcPattern.inAnyCase(request.getTableName());
        JdbcPattern columnNames = JdbcPattern.of(request.getColumnName());
        for (String database : databases(request.getSchemaName())) {
            for (String name : matching(tables.names(database), tableNames)) {
                tables.find(new TableName(database, name)).ifPresent(table -> addColumns(result, table, columnNames));
            }
        }
        return result;
    }

    private void addColumns(ReadyResult result, TableDefinition table, JdbcPattern names) {
        List<String> key = Constraints.read(metastore, table).primaryKey();
        List<FieldDefinition> fields = fieldsOf(table);
        for (int index = 0; index < fields.size(); index++) {
            FieldDefinition field = fields.get(index);
            WireColumn column = WireColumn.of(field.name(), field.type());
            boolean nullable = !key.contains(field.name());
            if (names.matches(field.name())) {
                result.add(
                        null,
                        table.name().database(),
                        table.name().table(),
                        field.name(),
                        column.type().jdbcType(),
                        column.type().isNested() ? field.type() : column.type().spelling(),
                        column.size(),
                        null,
                        column.fractionDigits(),
                        column.type().radix(),
                        nullable ? DatabaseMetaData.columnNullable : DatabaseMetaData.columnNoNulls,
                        field.comment(),
                        null,
                        null,
                        null,
                        null,
                        index + 1,
                        nullable ? "YES" : "NO",
                        null,
                        null,
                        null,
                        null,
                        "NO");
            }
        }
    }

    /** Unlike HiveServer2, this knows the columns of a table with another connector, such as a Kafka topic. */
    private static List<FieldDefinition> fieldsOf(TableDefinition table) {
        if (FlinkTables.isFlinkOnly(table)) {
            return FlinkTables.columnsOf(table).stream()
                    .map(field -> new FieldDefinition(field.name(), inHivesWords(field.type()), field.comment()))
                    .toList();
        }
        return Stream.concat(StorageFormat.columnsOf(table.storage()).stream(), table.partitionKeys().stream())
                .toList();
    }

    private static String inHivesWords(String flinkType) {
        try {
            return HeldTypes.toHive(LogicalTypeParser.parse(flinkType, CatalogAnswers.class.getClassLoader()))
                    .spelling();
        } catch (Misuse | ValidationException hiveHasNone) {
            return "string";
        }
    }

    ReadyResult primaryKeys(TGetPrimaryKeysReq request) {
        ReadyResult result = new ReadyResult("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:int PK_NAME");
        for (String database :
                StringUtils.isEmpty(request.getSchemaName()) ? databases(null) : List.of(request.getSchemaName())) {
            Optional.ofNullable(request.getTableName())
                    .flatMap(name -> new Tables(metastore).find(new TableName(database, name)))
                    .ifPresent(table -> {
                        Constraints constraints = Constraints.read(metastore, table);
                        for (String column : constraints.primaryKey()) {
                            result.add(
                                    request.getCatalogName(),
                                    table.name().database(),
                                    table.name().table(),
                                    column,
                                    constraints.primaryKey().indexOf(column) + 1,
                                    constraints.keyName());
                        }
                    });
        }
        return result;
    }

    /** KEQ_SEQ is HiveServer2's spelling. */
    ReadyResult foreignKeys(TGetCrossReferenceReq request) {
        ReadyResult result = new ReadyResult("""
                PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME
                FKCOLUMN_NAME KEQ_SEQ:int UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME DEFERRABILITY:int""");
        for (ForeignKeyPart part : ForeignKeyPart.between(
                metastore,
                request.getParentSchemaName(),
                request.getParentTableName(),
                request.getForeignSchemaName(),
                request.getForeignTableName())) {
            result.add(
                    request.getParentCatalogName(),
                    part.parent().database(),
                    part.parent().table(),
                    part.parentColumn(),
                    request.getForeignCatalogName(),
                    part.child().database(),
                    part.child().table(),
                    part.childColumn(),
                    part.position(),
                    0,
                    0,
                    part.name(),
                    part.parentKeyName(),
                    0);
        }
        return result;
    }

    private List<String> databases(@Nullable String pattern) {
        return matching(new Databases(metastore).names(), JdbcPattern.inAnyCase(pattern));
    }

    private static List<String> matching(List<String> names, JdbcPattern pattern) {
        return names.stream().filter(pattern::matches).sorted().toList();
    }
}
