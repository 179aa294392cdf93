package dev.skep.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps what an upgrade of Flink may break without notice in the packages named {@code compat}. */
class FlinkApiTest {
    /** Flink, and the libraries that its planner and Flink CDC are made of. */
    private static final DescribedPredicate<JavaClass> OF_FLINK = resideInAnyPackage(
            "org.apache.flink..",
            "org.apache.calcite..",
            "scala..",
            "io.debezium..",
            "dev.skep.shaded.cdc.org.apache.kafka..");

    private static final String ANNOTATIONS = "org.apache.flink.annotation.";

    /** Types that Flink does not call public, and that no user of certain parts of its public API can avoid. */
    private static final Set<String> IN_PUBLIC_SIGNATURES = Set.of(
            // OneInputStreamOperator.processElement takes one, and Output.collect too.
            "org.apache.flink.streaming.runtime.streamrecord.StreamRecord",
            // A default value in the annotation DataTypeHint.
            "org.apache.flink.table.annotation.UnknownSerializer");

    private static final String[] CHECKED = {
        "dev.skep.core",
        "dev.skep.flink",
        "dev.skep.ingest",
        "dev.skep.hiveql",
        "dev.skep.sql",
        "dev.skep.cli",
        "dev.skep.bridge",
        "dev.skep.doris",
        "dev.skep.mysqlcdc",
        "dev.skep.ops",
        "dev.skep.jobs",
        "dev.skep.local",
        "dev.skep.server"
    };

    private static final JavaClasses SHIPPED = ShippedClasses.ALL;

    @Test
    void onlyCompatPackagesUseFlinksInternals() {
        assertThat(usesOfInternals(SHIPPED))
                .as("Use Flink's public API here, or an adapter in a compat package")
                .isEmpty();
    }

    @Test
    void everyModuleIsSeen() {
        assertThat(CHECKED).allMatch(SHIPPED::containPackage);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        org.apache.flink.api.dag.Transformation<?> field;                                          | Transformation
        String m() { return org.apache.flink.runtime.util.EnvironmentInformation.getVersion(); }   | EnvironmentInformation
        boolean m(Object o) { return o instanceof org.apache.flink.table.data.binary.BinaryRowData; } | BinaryRowData
        java.util.List<org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode> field; | JsonNode
        org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit[] field;                     | MySqlSplit
        int m(org.apache.flink.streaming.api.datastream.DataStream<?> s) { return s.getTransformation().getId(); } | Transformation
        """)
    void anInternalClassIsCaughtOutsideCompatOnly(String member, String internal, @TempDir Path directory)
            throws IOException {
        JavaClasses classes = compile(
                directory, member, "dev.skep.a", "dev.skep.incompatible", "dev.skep.a.compat", "dev.skep.compat.b");

        assertThat(usesOfInternals(classes))
                .containsExactly("dev.skep.a.A uses " + internal, "dev.skep.incompatible.A uses " + internal);
    }

    @Test
    void publicClassesAndThoseNestedInThemPass(@TempDir Path directory) throws IOException {
        String members = """
                org.apache.flink.api.common.JobID stable;
                org.apache.flink.table.data.RowData evolving;
                org.apache.flink.connector.file.table.PartitionCommitPolicy.Context nestedInExperimental;
                """;

        assertThat(usesOfInternals(compile(directory, members, "dev.skep.a"))).isEmpty();
    }

    private static List<String> usesOfInternals(JavaClasses classes) {
        return classes.stream()
                .filter(resideOutsideOfPackage("..compat.."))
                .flatMap(user -> user.getDirectDependenciesFromSelf().stream()
                        .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                        .filter(used -> OF_FLINK.test(used) && !isPublic(used))
                        .map(used -> user.getName() + " uses " + used.getSimpleName()))
                .distinct()
                .sorted()
                .toList();
    }

    private static boolean isPublic(JavaClass type) {
        if (IN_PUBLIC_SIGNATURES.contains(type.getName())) {
            return true;
        }
        return !type.isAnnotatedWith(ANNOTATIONS + "Internal")
                && (Stream.of("Public", "PublicEvolving", "Experimental")
                                .anyMatch(name -> type.isAnnotatedWith(ANNOTATIONS + name))
                        || type.getEnclosingClass()
                                .filter(FlinkApiTest::isPublic)
                                .isPresent());
    }

    /** A class with these members in each of the packages. */
    private static JavaClasses compile(Path directory, String members, String... packages) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", directory.toString()));
        for (String name : packages) {
            String source = "package %s; class A { %s }".formatted(name, members);
            arguments.add(
                    Files.writeString(directory.resolve(name + ".java"), source).toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        return new ClassFileImporter().importPath(directory);
    }
}
