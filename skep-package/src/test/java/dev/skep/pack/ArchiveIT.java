package dev.skep.pack;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.LdcInsnNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveIT {
    private static final Path CONNECTOR = Unpacked.ROOT.resolve("connectors/skep-connector.jar");

    private static List<String> classesIn(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .map(ZipEntry::getName)
                    .filter(name ->
                            name.endsWith(".class") && !name.endsWith("-info.class") && !name.startsWith("META-INF/"))
                    .toList();
        }
    }

    private static List<String> ownClasses() throws IOException {
        return classesIn(CONNECTOR).stream()
                .filter(name -> !name.startsWith("dev/skep/shaded/"))
                .toList();
    }

    /** The jars that share a class, with one example. Flink and Parquet each ship some of their own twice, byte for byte. */
    private static Map<String, String> duplicatesAmong(List<Path> jars) throws IOException {
        Map<String, Path> owners = new HashMap<>();
        Map<String, String> duplicates = new TreeMap<>();
        for (Path jar : jars) {
            for (String name : classesIn(jar)) {
                Path other = owners.put(name, jar);
                if (other != null
                        && !other.getFileName().equals(jar.getFileName())
                        && !isShippedTwice(name, other, jar)) {
                    duplicates.put(other.getFileName() + " and " + jar.getFileName(), name);
                }
            }
        }
        return duplicates;
    }

    private static boolean isShippedTwice(String name, Path one, Path other) throws IOException {
        try (ZipFile first = new ZipFile(one.toFile());
                ZipFile second = new ZipFile(other.toFile())) {
            return (one.getFileName() + " " + other.getFileName()).matches("(flink|parquet)-\\S+ \\1-\\S+")
                    && first.getEntry(name).getCrc() == second.getEntry(name).getCrc();
        }
    }

    @Test
    void theCommandHasEachClassOnce() throws IOException {
        assertThat(duplicatesAmong(Unpacked.classPath())).isEmpty();
    }

    @Test
    void theConnectorsRepeatNoClassOfEachOtherOrOfFlinkOrHadoop() throws IOException {
        List<Path> jars = new ArrayList<>();
        for (String directory : List.of("", "kafka", "jdbc", "mysql-cdc")) {
            jars.addAll(Unpacked.jarsIn(Unpacked.ROOT.resolve("connectors").resolve(directory)));
        }
        Unpacked.classPath().stream()
                .filter(jar -> jar.getFileName().toString().matches("(flink|hadoop|commons|frocksdb).*"))
                .forEach(jars::add);

        assertThat(duplicatesAmong(jars)).isEmpty();
    }

    @Test
    void everyLibraryInTheConnectorIsRelocated() throws IOException {
        assertThat(classesIn(CONNECTOR))
                .allMatch(name -> name.startsWith("dev/skep/"))
                .contains(
                        "dev/skep/shaded/org/apache/thrift/TException.class",
                        "dev/skep/shaded/org/apache/orc/Reader.class",
                        "dev/skep/shaded/com/google/protobuf/Message.class")
                .noneMatch(name -> name.contains("org/apache/hadoop/fs/"));
    }

    /** Such a text could be the name of a table's format, which Hive would then not find. */
    @Test
    void relocationHasChangedNoneOfSkepsTexts() throws IOException {
        Set<String> changed = new TreeSet<>();
        try (ZipFile zip = new ZipFile(CONNECTOR.toFile())) {
            for (String name : ownClasses()) {
                ClassNode type = new ClassNode();
                new ClassReader(zip.getInputStream(zip.getEntry(name))).accept(type, 0);
                type.methods.forEach(method -> method.instructions.forEach(instruction -> {
                    if (instruction instanceof LdcInsnNode load
                            && load.cst instanceof String text
                            && text.matches(".*dev.skep.shaded.*")) {
                        changed.add(name + ": " + text);
                    }
                }));
            }
        }
        assertThat(changed).isEmpty();
    }

    /** The command plans with the plain classes, and a cluster runs the plan with the relocated ones. */
    @Test
    void whatTravelsWithAJobHasTheSameFormInTheConnector() throws Exception {
        List<URL> jars = new ArrayList<>(List.of(CONNECTOR.toUri().toURL()));
        for (Path jar : Unpacked.classPath()) {
            jars.add(jar.toUri().toURL());
        }
        List<String> plain = new ArrayList<>();
        List<String> relocated = new ArrayList<>();
        try (URLClassLoader cluster =
                new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            for (String file : ownClasses()) {
                String name = file.replace(".class", "").replace('/', '.');
                if (name.startsWith("dev.skep.hiveql.compat.planner.")) {
                    // These load only beside Flink's planner, and stay with it.
                    continue;
                }
                Class<?> type = Class.forName(name, false, getClass().getClassLoader());
                if (Serializable.class.isAssignableFrom(type)
                        && !type.isInterface()
                        && !Throwable.class.isAssignableFrom(type)
                        && Stream.of(type.getDeclaredMethods())
                                .noneMatch(method -> method.getName().equals("writeReplace"))) {
                    plain.add(formOf(type));
                    relocated.add(formOf(Class.forName(name, false, cluster)));
                }
            }
        }
        assertThat(plain).hasSizeGreaterThan(50);
        assertThat(relocated).allMatch(plain::contains);
    }

    private static String formOf(Class<?> type) {
        return ObjectStreamClass.lookup(type) + " "
                + Stream.of(type.getDeclaredFields())
                        .filter(field ->
                                !Modifier.isStatic(field.getModifiers()) && !Modifier.isTransient(field.getModifiers()))
                        .map(field -> field.getGenericType().getTypeName())
                        .toList();
    }

    @Test
    void itNamesTheLicenceOfEveryLibraryAndRunsWhereItIsUnpacked(@TempDir Path directory) throws IOException {
        assertThat(Unpacked.ROOT.resolve("THIRD-PARTY.txt"))
                .content()
                .contains(Unpacked.jarsIn(Unpacked.ROOT.resolve("lib")).stream()
                        .map(jar -> jar.getFileName().toString())
                        .filter(name -> !name.startsWith("skep-"))
                        .toList())
                .containsPattern("libthrift-.*: .*Apache");
        Path link = Files.createSymbolicLink(directory.resolve("skep"), Unpacked.ROOT.resolve("bin/skep"));

        assertThat(Program.start(directory, Map.of(), List.of(link.toString(), "--version"))
                        .lines())
                .singleElement()
                .asString()
                .startsWith("skep 0.");
    }
}
