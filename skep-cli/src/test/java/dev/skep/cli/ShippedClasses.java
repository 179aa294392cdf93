package dev.skep.cli;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;

/** Skep's own classes, read once for all the tests of its structure. */
final class ShippedClasses {
    static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location ->
                    Stream.of("/dev/skep/shaded/", "/dev/skep/testing/").noneMatch(location::contains))
            .importPackages("dev.skep");

    private ShippedClasses() {}
}
