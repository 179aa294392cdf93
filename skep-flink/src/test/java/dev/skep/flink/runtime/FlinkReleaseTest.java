package dev.skep.flink.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.catalog.HiveCatalogFactory;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.apache.flink.FlinkVersion;
import org.apache.flink.table.factories.CatalogFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkReleaseTest {
    @Test
    void skepIsBuiltWithTheReleaseThatItSupports() {
        assertThat(FlinkVersion.current()).hasToString(FlinkRelease.SUPPORTED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.2", "2.2.0", "2.2.11", "2.2-SNAPSHOT", "2.2.1-vendor-3"})
    void anyBuildOfThatReleaseIsTaken(String version) {
        assertThatCode(() -> FlinkRelease.requireSupported(version, "it")).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.20.3", "2.1.1", "2.3.0", "2.20.0", "12.2.0", "<unknown>"})
    void anyOtherIsRefusedWithBothVersions(String version) {
        assertThatThrownBy(() -> FlinkRelease.requireSupported(version, "the cluster"))
                .isInstanceOfSatisfying(
                        SkepException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_CONFIGURATION))
                .hasMessageContaining("the cluster is Flink " + version + ", and Skep is built for Flink 2.2");
    }

    @Test
    void theCatalogIsRefusedInAnotherFlink(@TempDir Path classes) throws Exception {
        Path source = Files.writeString(classes.resolve("FlinkVersion.java"), """
                package org.apache.flink;
                public class FlinkVersion {
                    public static FlinkVersion current() { return new FlinkVersion(); }
                    public String toString() { return "2.1"; }
                }
                """);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", source.toString(), "-d", classes.toString()))
                .isZero();
        List<URL> path = new ArrayList<>(List.of(classes.toUri().toURL()));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }

        try (URLClassLoader otherFlink =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object factory = otherFlink
                    .loadClass(HiveCatalogFactory.class.getName())
                    .getConstructor()
                    .newInstance();
            Method create = factory.getClass()
                    .getMethod("createCatalog", otherFlink.loadClass(CatalogFactory.Context.class.getName()));

            assertThatThrownBy(() -> create.invoke(factory, (Object) null))
                    .cause()
                    .hasMessageContaining("this installation is Flink 2.1, and Skep is built for Flink 2.2");
        }
    }
}
