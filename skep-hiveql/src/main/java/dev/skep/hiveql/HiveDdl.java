package dev.skep.hiveql;

import dev.skep.hiveql.tree.CreateDatabase;
import dev.skep.hiveql.tree.CreateTable;
import dev.skep.hiveql.tree.Ddl;
import dev.skep.hiveql.tree.Show;
import dev.skep.hiveql.tree.Translated;
import dev.skep.hiveql.tree.UseDatabase;

/** Rewrites Hive's DDL for Flink. */
final class HiveDdl {

    private HiveDdl() {}

    static String translate(String statement, Ddl tree) {
        if (tree instanceof Translated translated) {
            return translated.flinkSql();
        }
        if (tree instanceof CreateTable table) {

            return new CreateTableTranslator(statement, table).translate();
        }
        if (tree instanceof CreateDatabase database) {
            Options options = new Options(statement);
            database.location().ifPresent(uri -> options.put("hive.database.location-uri", uri));
            database.managedLocation().ifPresent(uri -> options.put("hive.database.managed-location-uri", uri));
            database.properties().forEach(property -> options.add("", property));
            return FlinkText.create("DATABASE", database.ifNotExists(), database.name())
                    + FlinkText.comment(database.comment())
                    + options.withClause();
        }
        if (tree instanceof Show show) {
            return "CALL sys.show_" + show.subject() + "()";
        }
        return "USE " + FlinkText.path(((UseDatabase) tree).name());
    }
}
