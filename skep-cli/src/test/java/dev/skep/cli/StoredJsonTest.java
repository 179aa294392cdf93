package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaParameterizedType;
import com.tngtech.archunit.core.domain.JavaType;
import dev.skep.core.StoredForm;
import dev.skep.ops.history.RecordType;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Renaming something in Java must not change what is stored. This test lives here because only this module sees all the
 * others.
 *
 * <p>{@code stored-forms.jsonl} has one line for each stored record, with every key filled in, and one for each stored
 * enum. Add a line for a new form. Change one only together with its format version and a migration.
 */
class StoredJsonTest {
    private static final JavaClasses SHIPPED = ShippedClasses.ALL;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The Doris sink does not use the core, and so has no {@link StoredForm}. */
    private static final String DORIS_STATE = "dev.skep.doris.Transactions";

    record Unnamed(@JsonProperty("items") List<Map<String, Item>> items, long count) {}

    record Item(
            @JsonProperty("colour") Colour colour,
            @JsonProperty("byColour") Map<Item, String> byItem) {}

    enum Colour {
        @JsonProperty("RED")
        RED,
        GREEN
    }

    @Test
    void everyStoredKeyAndConstantIsWrittenOut() {
        assertThat(new Walk(storedRecords()).faults).isEmpty();
    }

    @Test
    void aNameThatIsNotWrittenOutIsFoundAtAnyDepth() {
        assertThat(new Walk(List.of(Unnamed.class)).faults)
                .containsExactlyInAnyOrder(
                        "Unnamed.count has no @JsonProperty",
                        "Colour.GREEN has no @JsonProperty",
                        "Item.byItem is a map whose keys are not strings");
    }

    @Test
    void everyFormIsDeclaredWhereThisTestFindsIt() {
        assertThat(SHIPPED.stream()
                        .filter(type -> !isForm(type))
                        .filter(type -> type.getConstructorCallsFromSelf().stream()
                                .anyMatch(call -> isForm(call.getTargetOwner()))))
                .isNotEmpty()
                .allSatisfy(type -> assertThat(declaredBy(type))
                        .as("the fields and methods of %s that give a form", type.getName())
                        .isNotEmpty());
    }

    @Test
    void everyFormWritesItsExampleBackByteForByte() throws IOException {
        List<String> examples = Files.readAllLines(Path.of("src", "test", "resources", "stored-forms.jsonl"));
        List<Class<?>> types = new ArrayList<>(storedRecords());
        new Walk(storedRecords()).seen.stream().filter(Class::isEnum).forEach(type -> types.add(type));

        assertThat(types)
                .as("the types that have no example")
                .filteredOn(type -> examples.stream().noneMatch(example -> isExampleOf(type, example)))
                .isEmpty();
        assertThat(examples)
                .as("the examples that no type writes")
                .filteredOn(example -> types.stream().noneMatch(type -> isExampleOf(type, example)))
                .isEmpty();
    }

    private static boolean isExampleOf(Class<?> type, String example) {
        try {
            Object value = type.isEnum() ? type.getEnumConstants() : JSON.readValue(example, type);
            return JSON.writeValueAsString(value).equals(example);
        } catch (JsonProcessingException ofAnotherType) {
            return false;
        }
    }

    private static List<Class<?>> storedRecords() {
        return Stream.concat(SHIPPED.stream().flatMap(StoredJsonTest::declaredBy), Stream.of(SHIPPED.get(DORIS_STATE)))
                .<Class<?>>map(JavaClass::reflect)
                .filter(type -> type != String.class)
                .distinct()
                .toList();
    }

    private static Stream<JavaClass> declaredBy(JavaClass owner) {
        return Stream.concat(
                        owner.getFields().stream().map(JavaField::getType),
                        owner.getMethods().stream().map(JavaMethod::getReturnType))
                .flatMap(StoredJsonTest::storedBy);
    }

    private static Stream<JavaClass> storedBy(JavaType type) {
        return type instanceof JavaParameterizedType form
                        && isForm(form.toErasure())
                        && form.getActualTypeArguments().get(0) instanceof JavaClass stored
                ? Stream.of(stored)
                : Stream.empty();
    }

    private static boolean isForm(JavaClass type) {
        return type.isEquivalentTo(StoredForm.class) || type.isEquivalentTo(RecordType.class);
    }

    /** Goes through records and all that they hold. */
    private static final class Walk {
        private static final Set<Class<?>> SCALARS = Set.of(String.class, UUID.class, byte[].class);

        final Set<Class<?>> seen = new LinkedHashSet<>();
        final List<String> faults = new ArrayList<>();

        Walk(List<Class<?>> records) {
            records.forEach(type -> visit(type, type.getSimpleName()));
        }

        private void visit(Type type, String place) {
            if (type instanceof ParameterizedType generic) {
                if (generic.getRawType() == Map.class && generic.getActualTypeArguments()[0] != String.class) {
                    faults.add(place + " is a map whose keys are not strings");
                }
                Stream.of(generic.getActualTypeArguments()).forEach(argument -> visit(argument, place));
            } else if (type instanceof Class<?> plain && (plain.isRecord() || plain.isEnum())) {
                if (plain.getName().startsWith("dev.skep.") && seen.add(plain)) {
                    visitMembers(plain);
                }
            } else if (!(type instanceof Class<?> scalar
                    && (SCALARS.contains(scalar) || ClassUtils.isPrimitiveOrWrapper(scalar)))) {
                faults.add(place + " is neither a record, an enum nor a scalar");
            }
        }

        private void visitMembers(Class<?> type) {
            for (Field constant : type.getDeclaredFields()) {
                if (constant.isEnumConstant()) {
                    requireName(
                            constant.getAnnotation(JsonProperty.class),
                            type.getSimpleName() + "." + constant.getName());
                }
            }
            for (RecordComponent component : type.isRecord() ? type.getRecordComponents() : new RecordComponent[0]) {
                String place = type.getSimpleName() + "." + component.getName();
                requireName(fieldOf(component).getAnnotation(JsonProperty.class), place);
                visit(component.getGenericType(), place);
            }
        }

        private static Field fieldOf(RecordComponent component) {
            return Stream.of(component.getDeclaringRecord().getDeclaredFields())
                    .filter(field -> field.getName().equals(component.getName()))
                    .findFirst()
                    .orElseThrow();
        }

        private void requireName(@Nullable JsonProperty name, String place) {
            if (name == null || name.value().isEmpty()) {
                faults.add(place + " has no @JsonProperty");
            }
        }
    }
}
