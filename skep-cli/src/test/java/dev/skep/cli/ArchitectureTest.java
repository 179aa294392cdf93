package dev.skep.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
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
    /** Without the two modules that are built on other projects' engines. */
    private static final JavaClasses SHIPPED =
            ShippedClasses.ALL.that(not(resideInAnyPackage("dev.skep.bridge..", "dev.skep.mysqlcdc..")));

    /** Each rule comes with the source of a program that breaks it. */
    enum Rule {
        CORE_USES_NO_ENGINE(
                forbid("dev.skep.core..", "org.apache.flink.."),
                "package dev.skep.core; class A { org.apache.flink.api.common.JobID id; }"),
        CORE_USES_NO_OTHER_MODULE(usesOnly("core"), uses("core", "dev.skep.flink.HiveCatalog")),
        HIVEQL_USES_NO_OTHER_MODULE(usesOnly("hiveql"), uses("hiveql", "dev.skep.core.ErrorCode")),
        DORIS_USES_NO_OTHER_MODULE(usesOnly("doris"), uses("doris", "dev.skep.core.ErrorCode")),
        CONNECTOR_USES_ONLY_THE_CORE(usesOnly("flink", "core"), uses("flink", "dev.skep.hiveql.Dialect")),
        OPERATIONS_USE_ONLY_THE_CORE(usesOnly("ops", "core"), uses("ops", "dev.skep.flink.HiveCatalog")),
        OPERATIONS_USE_NO_ENGINE(
                forbid("dev.skep.ops..", "org.apache.flink.."), uses("ops", "org.apache.flink.api.common.JobID")),
        INGEST_USES_ONLY_THE_CONNECTOR(usesOnly("ingest", "flink", "core"), uses("ingest", "dev.skep.jobs.Target")),
        JOBS_KNOW_NO_SQL(usesOnly("jobs", "flink", "core"), uses("jobs", "dev.skep.hiveql.Dialect")),
        EMBEDDED_SERVICES_KNOW_NO_SQL(usesOnly("local", "jobs", "core"), uses("local", "dev.skep.sql.SqlSession")),
        SESSIONS_KNOW_NEITHER_SERVER_NOR_SERVICES(
                usesOnly("sql", "jobs", "ingest", "hiveql", "ops", "flink", "core"),
                uses("sql", "dev.skep.local.Home")),
        SERVER_KNOWS_NEITHER_COMMAND_NOR_SERVICES(
                usesOnly("server", "sql", "jobs", "ingest", "hiveql", "ops", "flink", "core"),
                uses("server", "dev.skep.cli.Skep")),
        COMMAND_USES_NOTHING_OF_FLINKS(
                forbid("dev.skep.cli..", "org.apache.flink.."), uses("cli", "org.apache.flink.api.common.JobID")),
        ENGINE_IS_REACHED_ONLY_THROUGH_A_SESSION(
                noClasses()
                        .that()
                        .resideOutsideOfPackage("dev.skep.sql..")
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(
                                "dev.skep.sql.session..",
                                "dev.skep.sql.engine..",
                                "dev.skep.sql.compat..",
                                "dev.skep.sql.run.."),
                uses("cli", "dev.skep.sql.engine.SqlEngine")),
        ONLY_THE_COMMAND_KNOWS_A_TERMINAL(
                noClasses()
                        .that()
                        .resideOutsideOfPackage("dev.skep.cli..")
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage("picocli..", "org.jline.."),
                uses("sql", "picocli.CommandLine")),
        SESSIONS_HAVE_NO_STATIC_VARIABLES(
                fields().that()
                        .areStatic()
                        .and()
                        .areDeclaredInClassesThat()
                        .resideInAPackage("dev.skep.sql..")
                        .should()
                        .beFinal(),
                "package dev.skep.sql; class A { static int sessions; }"),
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

    /** The module may use itself and those others, which are all below it. */
    private static ArchRule usesOnly(String module, String... others) {
        String[] allowed = Stream.concat(Stream.of(module), Stream.of(others))
                .map(name -> "dev.skep." + name + "..")
                .toArray(String[]::new);
        return noClasses()
                .that()
                .resideInAPackage(allowed[0])
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.skep..").and(not(resideInAnyPackage(allowed))));
    }

    private static String uses(String module, String type) {
        return "package dev.skep.%s; class A { %s field; }".formatted(module, type);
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
                && Stream.of("/hive-storage-api-", "/hive-standalone-metastore-common-", "/hive-service-rpc-")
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
