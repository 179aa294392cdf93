package dev.skep.flink.compat.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** A step of a job as the planner describes it, such as {@code Calc(select=[id, a AS b])}. A sink sees no more of the plan. */
public record PlanStep(Transformation<?> step) {
    private static final Pattern KIND = Pattern.compile("(?:\\[\\d+]:)?([A-Z]\\w+)[(\\[]");
    private static final Pattern INNERMOST = Pattern.compile("[(\\[][^()\\[\\]]*+[)\\]]");

    /** Empty for a step that the planner has not made. */
    public String kind() {
        Matcher kind = KIND.matcher(description());
        return kind.lookingAt() ? kind.group(1) : "";
    }

    private String description() {
        return String.valueOf(step.getDescription());
    }

    public boolean isKeyed() {
        return step instanceof KeyedMultipleInputTransformation
                || (step instanceof OneInputTransformation<?, ?> one && one.getStateKeySelector() != null)
                || (step instanceof TwoInputTransformation<?, ?, ?> two && two.getStateKeySelector1() != null);
    }

    /** The inputs whose rows it passes on. The second input of a temporal join only lends its columns. */
    public List<Transformation<?>> rowInputs() {
        return kind().equals("TemporalJoin") ? step.getInputs().subList(0, 1) : step.getInputs();
    }

    /** The items of a term such as {@code key=[a, b]}. Empty if there is no such term, or it cannot be told apart. */
    public Optional<List<String>> term(String name) {
        String text = description();
        Matcher opening = Pattern.compile("(?:\\(|, )" + name + "=\\[").matcher(text);
        if (!opening.find()) {
            return Optional.empty();
        }
        List<String> items = new ArrayList<>();
        int depth = 0;
        boolean quoted = false;
        for (int start = opening.end(), i = start; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\'') {
                quoted = !quoted;
            } else if (!quoted && depth == 0 && (c == ',' || c == ']')) {
                items.add(text.substring(start, i).strip());
                start = i + 1;
                if (c == ']') {
                    return Optional.of(items);
                }
            } else if (!quoted) {
                // A range of values may open with one kind of bracket, and close with the other.
                depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
            }
        }
        return Optional.empty();
    }

    public List<String> fieldNames() {
        return step.getOutputType() instanceof InternalTypeInfo<?> rows
                ? rows.toRowType().getFieldNames()
                : List.of();
    }

    /** The fields of a Calc's input that these of its own may be computed from. None if that cannot be told. */
    public Set<Integer> fieldsBehind(Set<Integer> fields) {
        List<String> outputs = fieldNames();
        List<String> select = term("select").orElse(List.of());
        if (select.size() != outputs.size()) {
            return Set.of();
        }
        return fieldsIn(fields.stream()
                .filter(field -> field < outputs.size())
                .map(field -> select.get(field).replaceFirst(Pattern.quote(" AS " + outputs.get(field)) + "$", ""))
                .toList());
    }

    /** The fields of a Calc's input that its filter, or a term of its outermost AND, makes equal to a text. */
    public Set<Integer> pinnedFields() {
        if (!kind().equals("Calc")) {
            return Set.of();
        }
        String where = String.join(" ", term("where").orElse(List.of()))
                .replaceAll("(?:'[^']*+')++", "'")
                .replaceAll("\\(([\\w$]++) = '\\)", "=$1")
                .replaceFirst("^\\((.*)\\)$", "$1");
        while (INNERMOST.matcher(where).find()) {
            where = INNERMOST.matcher(where).replaceAll("?");
        }
        return fieldsIn(Stream.of(where.split(" AND ", -1))
                .filter(conjunct -> conjunct.matches("=[\\w$]++"))
                .toList());
    }

    /** The fields of its input that these expressions name. */
    public Set<Integer> fieldsIn(List<String> expressions) {
        List<String> inputs = new PlanStep(step.getInputs().get(0)).fieldNames();
        String text = String.join(" ", expressions);
        return IntStream.range(0, inputs.size())
                .filter(i -> Pattern.compile("(?<![\\w$])" + Pattern.quote(inputs.get(i)) + "(?![\\w$])")
                        .matcher(text)
                        .find())
                .boxed()
                .collect(Collectors.toSet());
    }

    public boolean has(String name, String... items) {
        return term(name).equals(Optional.of(List.of(items)));
    }
}
