package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** No two top-level classes that ship have the same simple name, unless there is a reason. */
class ClassNamesTest {
    /** The full names of the classes that may share a name, and why they do. */
    private static final Map<Set<String>, String> ALLOWED = Map.of();

    @Test
    void onlyTheAllowedClassesShareAName() {
        JavaClasses shipped = ShippedClasses.ALL;

        assertThat(shipped.stream().map(type -> type.getName().split("\\.", -1)[2]))
                .as("the modules that are seen")
                .contains(
                        "core",
                        "flink",
                        "ingest",
                        "hiveql",
                        "bridge",
                        "doris",
                        "mysqlcdc",
                        "ops",
                        "jobs",
                        "local",
                        "sql",
                        "server",
                        "cli");
        assertThat(namesakes(shipped))
                .as("Rename one of each, unless stored state holds its name")
                .containsExactlyInAnyOrderElementsOf(ALLOWED.keySet());
    }

    @Test
    void topLevelNamesakesAreCaughtAndNestedOnesAreNot() {
        assertThat(namesakes(new ClassFileImporter()
                        .importClasses(
                                java.sql.Date.class,
                                java.util.Date.class,
                                Map.Entry.class,
                                java.security.KeyStore.Entry.class)))
                .containsExactly(Set.of("java.sql.Date", "java.util.Date"));
    }

    private static List<Set<String>> namesakes(Collection<JavaClass> classes) {
        return classes.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(Collectors.groupingBy(
                        JavaClass::getSimpleName, Collectors.mapping(JavaClass::getName, Collectors.toSet())))
                .values()
                .stream()
                .filter(names -> names.size() > 1)
                .toList();
    }
}
