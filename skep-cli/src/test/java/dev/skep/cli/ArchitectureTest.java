package dev.skep.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import dev.skep.core.concurrent.SharedThreads;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rules between modules. They live here because only this module sees all the others. */
class ArchitectureTest {
    private static final JavaClasses SHIPPED = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(
                    "dev.skep.core",
                    "dev.skep.flink",
                    "dev.skep.hiveql",
                    "dev.skep.doris",
                    "dev.skep.ops",
                    "dev.skep.ingest",
                    "dev.skep.jobs",
                    "dev.skep.local",
                    "dev.skep.sql",
                    "dev.skep.server",
                    "dev.skep.cli");

    /** Each rule comes with the source of a program that breaks it. */
    enum Rule {
        CORE_USES_NO_ENGINE(
                forbid("dev.skep.core..", "org.apache.flink.."),
                "package dev.skep.core; class A { org.apache.flink.api.common.JobID id; }"),
        CORE_USES_NO_OTHER_MODULE(
                forbid("dev.skep.core..", "dev.skep.flink..", "dev.skep.hiveql..", "dev.skep.cli.."),
                "package dev.skep.core; class A { dev.skep.flink.HiveCatalog catalog; }"),
        HIVEQL_USES_NO_OTHER_MODULE(
                forbid("dev.skep.hiveql..", "dev.skep.core..", "dev.skep.flink..", "dev.skep.cli.."),
                "package dev.skep.hiveql; class A { dev.skep.core.ErrorCode code; }"),
        CONNECTOR_USES_NEITHER_DIALECT_NOR_COMMANDS(
                forbid("dev.skep.flink..", "dev.skep.hiveql..", "dev.skep.cli.."),
                "package dev.skep.flink; class A { dev.skep.cli.Skep command; }"),
        OPERATIONS_USE_NO_ENGINE_AND_NO_COMMAND(
                forbid("dev.skep.ops..", "org.apache.flink..", "dev.skep.flink..", "dev.skep.cli.."),
                "package dev.skep.ops; class A { org.apache.flink.api.common.JobID id; }"),
        DORIS_USES_NO_OTHER_MODULE(
                forbid("dev.skep.doris..", "dev.skep.core..", "dev.skep.flink..", "dev.skep.cli.."),
                "package dev.skep.doris; class A { dev.skep.core.ErrorCode code; }"),
        THRIFT_STAYS_IN_THE_METASTORE_CLIENT(
                noClasses()
                        .that()
                        .resideOutsideOfPackage("dev.skep.core.metastore..")
                        .and()
                        .haveNameNotMatching("dev\\.skep\\.core\\.table\\.(Table|Partition|Storage)Definition")
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage("org.apache.thrift..", "org.apache.hadoop.hive.metastore.."),
                "package dev.skep.flink; class A { Object run(dev.skep.core.table.TableDefinition table) { return table.thrift().getSd(); } }"),
        CORE_BORROWS_ITS_THREADS(
                noClasses()
                        .that()
                        .resideInAPackage("dev.skep.core..")
                        .and()
                        .doNotBelongToAnyOf(SharedThreads.class)
                        .should()
                        .accessClassesThat()
                        .haveNameMatching("java\\.util\\.concurrent\\.(Executors|.*PoolExecutor|ForkJoinPool)")
                        .orShould()
                        .callMethod(Thread.class, "start"),
                "package dev.skep.core; class A { Object pool = java.util.concurrent.Executors.newCachedThreadPool(); }"),
        NOTHING_USES_THE_TEST_KIT(
                forbid("dev.skep..", "dev.skep.testing.."),
                "package dev.skep.cli; class A { dev.skep.testing.TestHive hive; }"),
        NOTHING_USES_HIVE_EXEC(
                noClasses()
                        .that()
                        .resideInAPackage("dev.skep..")
                        .should()
                        .dependOnClassesThat(resideInAnyPackage("org.apache.hadoop.hive..", "org.apache.hive..")
                                .and(not(describe("are in Hive's client jars", ArchitectureTest::isInHiveClientJar)))),
                "package dev.skep.core; class A { org.apache.hadoop.hive.ql.io.Acid.Utils utils; }",
                "package org.apache.hadoop.hive.ql.io; public class Acid { public static class Utils {} }"),
        PACKAGES_FORM_NO_CYCLE(
                slices().matching("dev.(**)").should().beFreeOfCycles(),
                "package dev.skep.core; public class A { dev.skep.core.orc.B b; }",
                "package dev.skep.core.orc; public class B { dev.skep.core.A a; }"),
        ONLY_COMMANDS_PRINT(
                noClasses()
                        .that()
                        .resideOutsideOfPackages("dev.skep.cli..", "dev.skep.local..")
                        .should(ACCESS_STANDARD_STREAMS),
                "package dev.skep.core; class A { void run() { System.out.println(); } }"),
        EVERY_PACKAGE_IS_NULL_MARKED(
                classes().should(be(describe("in a @NullMarked package", ArchitectureTest::isNullMarked))),
                "package dev.skep.unmarked; class A {}"),
        ONLY_THE_CATALOG_IS_PUBLIC(
                classes()
                        .that()
                        .resideOutsideOfPackage("dev.skep.flink")
                        .should(be(describe("in an INTERNAL package", ArchitectureTest::isInternal))),
                "package dev.skep.unmarked; class A {}");

        @SuppressWarnings("ImmutableEnumChecker")
        private final ArchRule rule;

        @SuppressWarnings("ImmutableEnumChecker")
        private final List<String> offence;

        Rule(ArchRule rule, String... offence) {
            this.rule = rule;
            this.offence = List.of(offence);
        }
    }

    @ParameterizedTest
    @EnumSource
    void shippedCodeKeepsTheRule(Rule rule) {
        rule.rule.check(SHIPPED);
    }

    @ParameterizedTest
    @EnumSource
    void ruleCatchesCodeThatBreaksIt(Rule rule, @TempDir Path directory) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", directory.toString()));
        for (String source : rule.offence) {
            String name = source.split("class ", -1)[1].split(" ", -1)[0];
            arguments.add(
                    Files.writeString(directory.resolve(name + ".java"), source).toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();

        assertThat(rule.rule
                        .evaluate(new ClassFileImporter().importPath(directory))
                        .hasViolation())
                .isTrue();
    }

    private static ArchRule forbid(String from, String... to) {
        return noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(to);
    }

    /** These jars share package names with hive-exec, so only the jar tells their classes apart. */
    private static boolean isInHiveClientJar(JavaClass type) {
        URL file = ArchitectureTest.class.getResource(
                "/" + type.getBaseComponentType().getName().replace('.', '/') + ".class");
        return file != null
                && Stream.of("/hive-storage-api-", "/hive-standalone-metastore-common-")
                        .anyMatch(file.getPath()::contains);
    }

    private static boolean isNullMarked(JavaClass type) {
        return type.getPackage().isAnnotatedWith(NullMarked.class);
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackage()
                .tryGetAnnotationOfType(API.class)
                .filter(api -> api.status() == API.Status.INTERNAL)
                .isPresent();
    }
}
