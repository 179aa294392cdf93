package dev.skep.mysqlcdc.server;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_MISMATCH;
import static dev.skep.mysqlcdc.SourceException.Code.UNSUPPORTED_SOURCE;

import dev.skep.mysqlcdc.schema.MysqlTableName;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Refuses a server whose binlog would not hold every change in full. */
public final class Settings {
    private Settings() {}

    public static void check(Server server, Collection<MysqlTableName> tables) {
        String version = server.variable("version");
        if (version.contains("MariaDB") || server.isOlderThan(50600)) {
            throw UNSUPPORTED_SOURCE.error(
                    "the server at " + server.endpoint() + " is version " + version,
                    "Skep reads the binlog of MySQL 5.7 to 8.4.");
        }
        Server.BinlogStatus status = server.binlogStatus();
        require(server, "binlog_format", "ROW");
        require(server, "binlog_row_image", "FULL");
        require(server, "binlog_row_value_options", "");
        for (MysqlTableName table : tables) {
            boolean logged = status.onlyDatabases().isEmpty()
                    ? !lists(server, status.ignoredDatabases(), table)
                    : lists(server, status.onlyDatabases(), table);
            if (!logged) {
                throw UNSUPPORTED_SOURCE.error(
                        "MySQL at " + server.endpoint() + " leaves the database " + table.database()
                                + " out of its binlog",
                        "Start it without binlog-do-db and binlog-ignore-db, or with ones that let this database in.",
                        "If the job has run before, empty the tables that it writes, and run it with --fresh.");
            }
        }
        if (server.variable("log_slave_updates").equals("OFF")
                && !server.query(server.isOlderThan(80022) ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS", row -> true)
                        .isEmpty()) {
            throw UNSUPPORTED_SOURCE.error(
                    "MySQL at " + server.endpoint() + " is a replica that leaves replicated changes out of its binlog",
                    "Start it with log_replica_updates (log_slave_updates before 8.0.26), or read from its source.");
        }
    }

    private static boolean lists(Server server, String databases, MysqlTableName table) {
        return List.of((server.ignoresCase() ? databases.toLowerCase(Locale.ROOT) : databases).split(",", -1))
                .contains(table.database());
    }

    private static void require(Server server, String variable, String wanted) {
        String value = server.variable(variable);
        if (!value.equals(wanted)) {
            throw UNSUPPORTED_SOURCE.error(
                    "MySQL at " + server.endpoint() + " has " + variable + " = " + value,
                    "Its binlog then lacks rows or columns. Run SET GLOBAL " + variable + " = '" + wanted
                            + "', put the same in its configuration, and let its clients reconnect.");
        }
    }

    /** Checks that TIMESTAMP columns look the same in this zone as they do to the server's clients. */
    public static void checkZone(Server server, ZoneId zone) {
        int seconds = server.query(
                        "SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone))",
                        row -> row.getInt(1))
                .get(0);
        ZoneOffset actual = ZoneOffset.ofTotalSeconds(seconds);
        if (!zone.getRules().getOffset(Instant.now()).equals(actual)) {
            throw SOURCE_MISMATCH.error(
                    "MySQL at " + server.endpoint() + " is at UTC" + (seconds == 0 ? "" : actual)
                            + ", but its TIMESTAMP columns would be shown in " + zone,
                    "Set 'server-time-zone' to the server's zone, or declare those columns as TIMESTAMP_LTZ.");
        }
    }
}
