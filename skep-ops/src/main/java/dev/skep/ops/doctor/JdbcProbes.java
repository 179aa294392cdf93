package dev.skep.ops.doctor;

import dev.skep.ops.survey.Humanize;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.commons.lang3.math.NumberUtils;

/** The database behind a JDBC or CDC table: the driver, the login, and room for the job's connections. */
public final class JdbcProbes {
    private static final String CHECK = "jdbc";

    private JdbcProbes() {}

    /**
     * Logs in once.
     *
     * @param parallelism of the job, each of whose tasks opens a connection
     */
    public static List<Finding> of(String table, Map<String, String> options, int parallelism) {
        String url = options.getOrDefault(
                "url", "jdbc:mysql://%s:%s/".formatted(options.get("hostname"), options.getOrDefault("port", "3306")));
        // An address can hold a password.
        String server = "%s (%s)".formatted(url.replaceAll("[?;].*|(?<=//)[^/@]*@", ""), table);
        try {
            if (options.containsKey("driver")) {
                Class.forName(options.get("driver"));
            }
            DriverManager.getDriver(url);
        } catch (ClassNotFoundException | SQLException e) {
            return List.of(
                    Finding.fail(
                            CHECK,
                            "no driver " + options.getOrDefault("driver", "is known") + " for " + server,
                            "Skep has those of MySQL and PostgreSQL. Put another in SKEP_CLASSPATH, and in the cluster's lib/."));
        }
        Properties login = new Properties();
        Optional.ofNullable(options.get("username")).ifPresent(user -> login.put("user", user));
        Optional.ofNullable(options.get("password")).ifPresent(password -> login.put("password", password));
        String tooMany = "Raise the database's or the user's connection limit, or lower the parallelism.";
        try (Connection connection = DriverManager.getConnection(url, login)) {
            int needed = NumberUtils.toInt(options.get("sink.parallelism"), parallelism);
            long free = free(connection, url);
            return List.of(
                    free < needed
                            ? Finding.warn(
                                    CHECK,
                                    "%s has room for %s, and the job opens %d"
                                            .formatted(server, Humanize.count(free, "connection"), needed),
                                    tooMany)
                            : Finding.pass(
                                    CHECK, server + " accepts " + options.getOrDefault("username", "the login")));
        } catch (SQLException e) {
            String state = String.valueOf(e.getSQLState());
            String cause = String.valueOf(e.getMessage())
                    .replace(url, "")
                    .lines()
                    .findFirst()
                    .orElse("");
            if (state.equals("53300") || List.of(1040, 1203, 1226).contains(e.getErrorCode())) {
                return List.of(Finding.fail(CHECK, server + " has no connection left: " + cause, tooMany));
            }
            return List.of(
                    state.startsWith("28")
                            ? Finding.fail(
                                    CHECK,
                                    server + " refuses the login: " + cause,
                                    "Check 'username' and 'password', and from which hosts that user may connect.")
                            : Finding.fail(
                                    CHECK,
                                    "cannot connect to " + server + ": " + cause,
                                    "Check the address, and that the database is running."));
        }
    }

    /** How many more connections the database allows. This one counts as free, since it is about to be closed. */
    private static long free(Connection connection, String url) throws SQLException {
        if (url.startsWith("jdbc:postgresql:")) {
            return 1 + number(connection, """
                    SELECT LEAST(current_setting('max_connections')::int - (SELECT SUM(numbackends) FROM pg_stat_database),
                      (SELECT NULLIF(rolconnlimit, -1) FROM pg_roles WHERE rolname = current_user)
                        - (SELECT COUNT(*) FROM pg_stat_activity WHERE usename = current_user))""", 1);
        }
        if (url.startsWith("jdbc:mysql:")) {
            long own = number(connection, "SELECT @@max_user_connections", 1);
            return 1
                    + Math.min(
                            number(connection, "SELECT @@max_connections", 1)
                                    - number(connection, "SHOW STATUS LIKE 'Threads_connected'", 2),
                            own == 0
                                    ? Integer.MAX_VALUE
                                    : own
                                            - number(
                                                    connection,
                                                    "SELECT COUNT(*) FROM information_schema.processlist WHERE user = SUBSTRING_INDEX(USER(), '@', 1)",
                                                    1));
        }
        return Long.MAX_VALUE;
    }

    private static long number(Connection connection, String query, int column) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            return result.next() ? result.getLong(column) : 0;
        }
    }
}
