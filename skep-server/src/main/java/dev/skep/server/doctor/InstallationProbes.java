package dev.skep.server.doctor;

import dev.skep.core.SkepException;
import dev.skep.jobs.compat.FlinkConfigFile;
import dev.skep.ops.doctor.Finding;
import dev.skep.ops.doctor.LibraryProbes;
import dev.skep.ops.doctor.SiteProbes;
import dev.skep.sql.config.FlinkOptions;
import dev.skep.sql.config.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.util.VersionInfo;

/** The Flink and the Hadoop that are installed on this machine. */
record InstallationProbes(Workspace workspace) {
    List<Finding> hadoop() throws IOException {
        Optional<Path> jars = workspace
                .processVariable("HADOOP_HOME")
                .map(home -> Path.of(home, "share", "hadoop", "common"))
                .filter(Files::isDirectory);
        return jars.isPresent()
                ? LibraryProbes.versions(jars.get())
                : List.of(Finding.pass("hadoop", "Skep's own client, Hadoop " + VersionInfo.getVersion()));
    }

    List<Finding> flink(Path home) throws IOException {
        Path lib = home.resolve("lib");
        if (!Files.isDirectory(lib)) {
            return List.of(
                    Finding.fail("jars", home + " has no lib/", "Give the directory into which Flink was unpacked."));
        }
        List<Finding> findings = new ArrayList<>(LibraryProbes.versions(lib));
        findings.addAll(LibraryProbes.clashes(lib));
        Path conf = home.resolve("conf");
        new TreeMap<>(Map.of(
                        "flink-conf.yaml",
                        "Move its options to config.yaml.",
                        "sql-client-defaults.yaml",
                        "Give catalogs in skep.yaml, or with CREATE CATALOG."))
                .forEach((name, fix) -> {
                    if (Files.exists(conf.resolve(name))) {
                        findings.add(
                                Finding.warn(SiteProbes.CHECK, "Flink 2 does not read " + conf.resolve(name), fix));
                    }
                });
        if (Files.exists(conf.resolve("config.yaml"))) {
            new TreeMap<>(FlinkConfigFile.readFrom(conf)).forEach((key, value) -> {
                try {
                    FlinkOptions.requireKnown(key, value);
                } catch (SkepException e) {
                    Finding finding = Finding.of(SiteProbes.CHECK, e, String.join(" ", e.details()));
                    findings.add(Finding.warn(
                            finding.check(), conf.resolve("config.yaml") + ": " + finding.detail(), finding.fix()));
                }
            });
        }
        return findings;
    }
}
