package dev.skep.bridge;

import dev.skep.core.BundledJars;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.value.Misuse;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads a user's classes above Hive's. Hive's jars hold old copies of many libraries, so they get a loader that sees
 * only the JDK and the few packages through which Skep talks to them. One serves the whole process.
 */
final class HiveLoader extends ClassLoader {
    /** Directories of the user's own Hive and Hadoop jars. */
    private static final String VARIABLE = "SKEP_HIVE_LIB";

    private static final Pattern SHARED =
            Pattern.compile("dev\\.skep\\.bridge\\.[^.]+|(dev\\.skep\\.hiveql|org\\.slf4j|org\\.jspecify)\\..*");
    private static final Map<ClassLoader, WeakReference<HiveLoader>> BY_USER = new WeakHashMap<>();

    private static @Nullable ClassLoader hive;

    private final ClassLoader usersJars;

    private HiveLoader(ClassLoader hive, ClassLoader usersJars) {
        super(hive);
        this.usersJars = usersJars;
    }

    static synchronized HiveLoader above(ClassLoader usersJars) {
        HiveLoader loader = Optional.ofNullable(BY_USER.get(usersJars))
                .map(WeakReference::get)
                .orElse(null);
        if (loader == null) {
            if (hive == null) {
                hive = new URLClassLoader(jars(), new SharedPackages());
            }
            loader = new HiveLoader(hive, usersJars);
            BY_USER.put(usersJars, new WeakReference<>(loader));
        }
        return loader;
    }

    private static URL[] jars() {
        List<URL> jars = new ArrayList<>(
                List.of(HiveLoader.class.getProtectionDomain().getCodeSource().getLocation()));
        try (InputStream bundled = Objects.requireNonNull(HiveLoader.class.getResourceAsStream("classpath"))) {
            String own = System.getenv(VARIABLE);
            List<Path> entries = own == null
                    ? BundledJars.locate(new String(bundled.readAllBytes(), StandardCharsets.UTF_8))
                    : Stream.of(own.strip().split(File.pathSeparator, -1))
                            .map(Path::of)
                            .toList();
            for (Path entry : entries) {
                if (Files.notExists(entry)) {
                    throw new SkepException(
                                    ErrorCode.INVALID_CONFIGURATION,
                                    "the bridge needs Hive's jars, and there is no " + entry)
                            .withAdvice(
                                    "Set " + VARIABLE
                                            + " to the directories of Hive's and Hadoop's jars, for every process of Flink's too.");
                }
                try (Stream<Path> files = Files.walk(entry, 1)) {
                    for (Path file : files.filter(one -> one.toString().endsWith(".jar"))
                            .sorted()
                            .toList()) {
                        jars.add(file.toUri().toURL());
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return jars.toArray(URL[]::new);
    }

    /** Hive and Hadoop look for classes through the thread. */
    <T> T within(Callable<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(this);
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception | LinkageError e) {
            throw new Misuse(e.toString(), e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    Inside inside() {
        return within(() -> getParent()
                .loadClass(Inside.class.getPackageName() + ".inside.HiveSide")
                .asSubclass(Inside.class)
                .getConstructor()
                .newInstance());
    }

    /** The user's loader cannot define the class, whose superclass it does not see. */
    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream in = usersJars.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (in == null) {
                throw new ClassNotFoundException(name + " is in no jar that has been added");
            }
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    @Override
    protected @Nullable URL findResource(String name) {
        return usersJars.getResource(name);
    }

    private static final class SharedPackages extends ClassLoader {
        SharedPackages() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!SHARED.matcher(name).matches()) {
                throw new ClassNotFoundException(name);
            }
            return HiveLoader.class.getClassLoader().loadClass(name);
        }
    }
}
