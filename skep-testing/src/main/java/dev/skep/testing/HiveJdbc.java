package dev.skep.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** The JDBC driver of a Hive release, in a class loader of its own, so that the code under test cannot lean on its jars. */
public final class HiveJdbc {
    private static final Map<HiveRelease, ClassLoader> LOADERS = new ConcurrentHashMap<>();

    private HiveJdbc() {}

    static ClassLoader loaderOf(HiveRelease release) {
        return LOADERS.computeIfAbsent(release, unused -> {
            try {
                List<URL> jars = new ArrayList<>();
                for (String jar : release.classPath().split(File.pathSeparator, -1)) {
                    jars.add(Path.of(jar).toUri().toURL());
                }
                return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Connects as the current user. An empty password is none. */
    public static Connection connect(HiveRelease release, String url, String password) throws SQLException {
        Properties login = new Properties();
        login.setProperty("user", System.getProperty("user.name"));
        if (!password.isEmpty()) {
            login.setProperty("password", password);
        }
        Thread thread = Thread.currentThread();
        ClassLoader callersLoader = thread.getContextClassLoader();
        thread.setContextClassLoader(loaderOf(release));
        try {
            return loaderOf(release)
                    .loadClass("org.apache.hive.jdbc.HiveDriver")
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance()
                    .connect(url, login);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot load the driver of " + release, e);
        } finally {
            thread.setContextClassLoader(callersLoader);
        }
    }
}
