package dev.skep.mysqlcdc.compat;

import static dev.skep.mysqlcdc.SourceException.Code.INVALID_OPTION;

import dev.skep.mysqlcdc.capture.UnloggedChange;
import dev.skep.mysqlcdc.flink.Shards;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceOptions;
import org.apache.flink.cdc.connectors.mysql.table.MySqlTableSource;
import org.apache.flink.cdc.connectors.mysql.table.MySqlTableSourceFactory;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.source.DynamicTableSource;

/** The connector {@code mysql-cdc}. Flink CDC's factory reads and checks its options. */
public final class MysqlCdcFactory extends MySqlTableSourceFactory {
    static final ConfigOption<List<UnloggedChange>> IGNORED_CHANGES = ConfigOptions.key(UnloggedChange.OPTION)
            .enumType(UnloggedChange.class)
            .asList()
            .defaultValues()
            .withDescription("The changes without rows in the binlog that the job goes on past.");

    /** Debezium's options that would change which rows or values are read. Debezium does not read them here. */
    private static final Pattern WITHOUT_EFFECT = Pattern.compile(
            "debezium\\.(column\\..*|converters|message\\.key\\.columns"
                    + "|gtid\\.source\\..*|snapshot\\.select\\..*|binary\\.handling\\.mode|database\\.initial\\.statements)");

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        Set<ConfigOption<?>> options = new HashSet<>(super.optionalOptions());
        options.add(IGNORED_CHANGES);
        options.add(Shards.KEYS_ARE_GLOBAL);
        return options;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        MySqlTableSource original = (MySqlTableSource) super.createDynamicTableSource(context);
        Map<String, String> options = context.getCatalogTable().getOptions();
        if (!Configuration.fromMap(options).get(MySqlSourceOptions.SCAN_INCREMENTAL_SNAPSHOT_ENABLED)) {
            throw INVALID_OPTION.error(
                    "mysql-cdc reads only incremental snapshots", "Leave out 'scan.incremental.snapshot.enabled'.");
        }
        for (String key : options.keySet()) {
            if (WITHOUT_EFFECT.matcher(key).matches()) {
                throw INVALID_OPTION.error(
                        "mysql-cdc does not support '" + key + "'",
                        "Leave it out. Declare the columns that you need, and filter or convert them in the query.");
            }
        }
        return new MysqlTableSource(original, context.getCatalogTable().getResolvedSchema(), options, List.of());
    }
}
