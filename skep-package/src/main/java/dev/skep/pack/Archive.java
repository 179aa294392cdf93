package dev.skep.pack;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;

/** Packs what a build has left into the archive. The command and its servers share lib/, and each has its own class path. */
public final class Archive {
    /** For each directory under connectors/, the jars of the command's that a Flink needs for it. */
    private static final Map<String, String> CONNECTORS = Map.of(
            "", "zstd-jni-.*|skep-hive-bridge-.*",
            "kafka/", "flink-connector-kafka-.*|kafka-clients-.*|jackson-(core|databind|annotations|datatype)-.*",
            "jdbc/", "flink-connector-jdbc-.*|openlineage-.*|mysql-connector-.*|postgresql-.*",
            "mysql-cdc/", "skep-mysql-cdc-.*|mysql-connector-.*");

    private static final int PROGRAM = 0100755;

    private final Path root;
    private final Map<String, Path> files = new TreeMap<>();

    private Archive(Path root) {
        this.root = root;
    }

    /** Arguments: the checkout, Maven's local repository, and the file to write. */
    public static void main(String[] arguments) throws IOException {
        Archive archive = new Archive(Path.of(arguments[0]).toRealPath());
        archive.collect(Path.of(arguments[1]));
        archive.write(Path.of(arguments[2]));
    }

    private void collect(Path repository) throws IOException {
        List<Path> command = new ArrayList<>(List.of(root.resolve("skep-cli/target/skep-cli.jar")));
        command.addAll(classPath("skep-cli/target/skep.classpath"));
        List<Path> jars = new ArrayList<>(command);
        for (String server : List.of("metastore", "kafka", "hive-4.0")) {
            jars.addAll(classPath("skep-servers/" + server + "/target/server/classpath"));
        }
        jars.forEach(jar -> add("lib/" + jar.getFileName(), jar));
        addText(
                "lib/skep.classpath",
                command.stream().map(jar -> jar.getFileName() + "\n").collect(Collectors.joining()));

        add("connectors/skep-connector.jar", root.resolve("skep-package/target/skep-connector.jar"));
        CONNECTORS.forEach((directory, names) -> command.stream()
                .filter(jar -> jar.getFileName().toString().matches(names))
                .forEach(jar -> add("connectors/" + directory + jar.getFileName(), jar)));

        add("bin/skep", root.resolve("skep"));
        add("examples/flights/flights.jsonl.gz", root.resolve("skep-cli/src/test/resources/flights/flights.jsonl.gz"));
        for (String name : List.of(
                "LICENSE",
                "NOTICE",
                "README.md",
                "README.zh-CN.md",
                "CHANGELOG.md",
                "CONTRIBUTING.md",
                "docs",
                "examples")) {
            try (Stream<Path> found = Files.walk(root.resolve(name))) {
                found.filter(Files::isRegularFile)
                        .filter(file -> !root.relativize(file).toString().contains("/."))
                        .forEach(file -> add(root.relativize(file).toString(), file));
            }
        }
        jars.addAll(classPath("skep-mysql-cdc/target/bundled.classpath"));
        dropOldCommonsLang();
        addText("THIRD-PARTY.txt", new Licences(repository).of(jars));
    }

    /** A library of the JDBC connector's has a copy, which in a Flink's lib/ would come before Flink's newer one. */
    private void dropOldCommonsLang() throws IOException {
        for (Map.Entry<String, Path> file : files.entrySet()) {
            if (file.getKey().contains("/openlineage-sql-java-")) {
                file.setValue(Files.copy(
                        file.getValue(),
                        root.resolve("skep-package/target/openlineage-sql-java.jar"),
                        StandardCopyOption.REPLACE_EXISTING));
                try (FileSystem jar = FileSystems.newFileSystem(file.getValue());
                        Stream<Path> copy = Files.walk(jar.getPath("org"))) {
                    for (Path entry : copy.sorted(Comparator.reverseOrder()).toList()) {
                        Files.delete(entry);
                    }
                }
            }
        }
    }

    private List<Path> classPath(String file) throws IOException {
        return Stream.of(Files.readString(root.resolve(file)).strip().split(File.pathSeparator, -1))
                .map(Path::of)
                .toList();
    }

    private void add(String name, Path file) {
        Path other = files.put(name, file);
        if (other != null && !other.equals(file)) {
            throw new IllegalStateException(name + " would be both " + other + " and " + file);
        }
    }

    private void addText(String name, String text) throws IOException {
        add(
                name,
                Files.writeString(
                        root.resolve("skep-package/target")
                                .resolve(Path.of(name).getFileName()),
                        text));
    }

    private void write(Path target) throws IOException {
        String directory = target.getFileName().toString().replace(".tar.gz", "/");
        GzipParameters parameters = new GzipParameters();
        // Jars are compressed already.
        parameters.setCompressionLevel(Deflater.NO_COMPRESSION);
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(
                new GzipCompressorOutputStream(
                        new BufferedOutputStream(Files.newOutputStream(target), 1 << 16), parameters),
                StandardCharsets.UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Map.Entry<String, Path> file : files.entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry(directory + file.getKey());
                entry.setSize(Files.size(file.getValue()));
                entry.setMode(file.getKey().startsWith("bin/") ? PROGRAM : TarArchiveEntry.DEFAULT_FILE_MODE);
                tar.putArchiveEntry(entry);
                Files.copy(file.getValue(), tar);
                tar.closeArchiveEntry();
            }
        }
    }
}
