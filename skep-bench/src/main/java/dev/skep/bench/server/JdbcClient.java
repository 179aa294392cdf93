package dev.skep.bench.server;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;

/** A program that connects with Hive's driver, prints a query's rows and ends. Arguments: the URL, the password and the query. */
public final class JdbcClient {
    private JdbcClient() {}

    public static void main(String[] arguments) throws ReflectiveOperationException, SQLException {
        try (Connection connection = connect(JdbcClient.class.getClassLoader(), arguments[0], arguments[1])) {
            rows(connection, arguments[2]).forEach(System.out::println);
        }
    }

    static Connection connect(ClassLoader driver, String url, String password)
            throws ReflectiveOperationException, SQLException {
        Properties login = new Properties();
        login.setProperty("user", System.getProperty("user.name"));
        login.setProperty("password", password);
        return driver.loadClass("org.apache.hive.jdbc.HiveDriver")
                .asSubclass(Driver.class)
                .getConstructor()
                .newInstance()
                .connect(url, login);
    }

    /** Sorted, with tabs between the values. */
    static List<String> rows(Connection connection, String sql) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                ResultSet result = statement.getResultSet();
                while (result.next()) {
                    StringJoiner row = new StringJoiner("\t");
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(result.getString(column));
                    }
                    rows.add(row.toString());
                }
            }
        }
        return rows.stream().sorted().toList();
    }
}
