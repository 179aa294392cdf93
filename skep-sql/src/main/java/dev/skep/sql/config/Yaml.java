package dev.skep.sql.config;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.error.Advice;
import dev.skep.sql.script.SourceText;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** A part of a YAML file that knows its line. Values stay as they are written, so that 007 and no are text. */
public final class Yaml {
    private static final String MERGE = "<<";
    private static final int MAX_DEPTH = 20;
    private static final int MAX_OPTIONS = 10_000;

    private final String file;
    private final String name;
    private final int line;
    private final @Nullable Node node;

    private Yaml(String file, String name, int line, @Nullable Node node) {
        this.file = file;
        this.name = name;
        this.line = line;
        this.node = node instanceof ScalarNode scalar
                        && scalar.isPlain()
                        && scalar.getValue().isEmpty()
                ? null
                : node;
    }

    public static Yaml parse(SourceText source) {
        try {
            return new Yaml(
                    source.name(),
                    "the file",
                    1,
                    new Compose(LoadSettings.builder().build())
                            .composeString(source.text())
                            .orElse(null));
        } catch (MarkedYamlEngineException e) {
            throw new Yaml(source.name(), "", lineOf(e.getProblemMark()), null).failure("not YAML: " + e.getProblem());
        } catch (YamlEngineException e) {
            throw new SkepException(
                    ErrorCode.INVALID_CONFIGURATION, e, source.name() + " is not YAML: " + e.getMessage());
        }
    }

    private static int lineOf(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }

    public SkepException failure(String problem, String... advice) {
        return new SkepException(ErrorCode.INVALID_CONFIGURATION, "%s:%d: %s".formatted(file, line, problem))
                .withAdvice(advice);
    }

    /** In the order of the file. A key with nothing after it has none. */
    public Map<String, Yaml> entries() {
        return entries(0);
    }

    private Map<String, Yaml> entries(int depth) {
        Map<String, Yaml> entries = new LinkedHashMap<>();
        if (node == null) {
            return entries;
        }
        if (!(node instanceof MappingNode mapping) || depth > MAX_DEPTH) {
            throw failure(name + " takes keys with values, indented below it");
        }
        for (NodeTuple pair : mapping.getValue()) {
            int at = lineOf(pair.getKeyNode().getStartMark());
            String key = new Yaml(file, "a key", at, pair.getKeyNode()).text();
            Yaml value = new Yaml(file, key, at, pair.getValueNode());
            if (entries.put(key, value) != null) {
                throw value.failure(key + " is given twice");
            }
        }
        Optional.ofNullable(entries.remove(MERGE))
                .ifPresent(merged -> merged.entries(depth + 1).forEach(entries::putIfAbsent));
        return entries;
    }

    /** Refuses any other key. */
    public Yaml withOnly(String... known) {
        entries().forEach((key, value) -> {
            if (!List.of(known).contains(key)) {
                throw value.failure("unknown key " + key + " in " + name, choices(key, List.of(known)));
            }
        });
        return this;
    }

    public static String choices(String misspelt, Collection<String> known) {
        return Advice.closest(misspelt, known)
                .map(meant -> "Did you mean " + meant + "?")
                .orElse("The choices are " + String.join(", ", known) + ".");
    }

    public Yaml get(String key) {
        return entries().getOrDefault(key, new Yaml(file, key, line, null));
    }

    public boolean isGiven() {
        return node != null;
    }

    public boolean hasKeys() {
        return node instanceof MappingNode;
    }

    /** What is not a list is a list of one. */
    public List<Yaml> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new Yaml(file, name, lineOf(item.getStartMark()), item))
                        .toList()
                : node == null ? List.of() : List.of(this);
    }

    public Optional<String> optionalText() {
        return node == null ? Optional.empty() : Optional.of(text());
    }

    public String text() {
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw failure(
                name + (node == null ? " needs a value" : " takes one value"),
                "Put a text that is empty, or that begins with { or [, in quotes.");
    }

    /** Nested keys are joined by dots, as in Flink's own file. */
    public Map<String, Yaml> options() {
        Map<String, Yaml> options = new LinkedHashMap<>();
        addOptions("", 0, options);
        return options;
    }

    private void addOptions(String prefix, int depth, Map<String, Yaml> options) {
        entries(depth).forEach((key, value) -> {
            if (value.node instanceof MappingNode) {
                value.addOptions(prefix + key + ".", depth + 1, options);
            } else if (options.put(prefix + key, value) != null) {
                throw value.failure(prefix + key + " is given twice");
            } else if (options.size() > MAX_OPTIONS) {
                throw failure("more than " + MAX_OPTIONS + " options");
            }
        });
    }
}
