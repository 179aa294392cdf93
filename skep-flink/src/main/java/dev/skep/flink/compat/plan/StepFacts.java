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

/**
 * What the planner's description of a step tells, such as {@code Calc(select=[id, a AS b])}. A sink sees no more of the
 * plan than these descriptions. This class alone reads them, and {@code StepFactsTest} pins each form that it reads.
 */
public final class StepFacts {
    private static final Pattern NAME = Pattern.compile("(?:\\[\\d+]:)?([A-Z]\\w+)[(\\[]");
    private static final Pattern INNERMOST = Pattern.compile("[(\\[][^()\\[\\]]*+[)\\]]");
    private static final Pattern PUSHED_WATERMARK = Pattern.compile("watermark=\\[([^\\]]*)");

    private final PlanStep step;
    private final String text;

    StepFacts(PlanStep step, String text) {
        this.step = step;
        this.text = text;
    }

    StepKind kind() {
        Matcher found = NAME.matcher(text);
        if (!found.lookingAt()) {
            return StepKind.UNPLANNED;
        }
        String name = found.group(1);
        return switch (name) {
            case "Calc" -> StepKind.CALC;
            case "ChangelogNormalize" -> StepKind.CHANGELOG_NORMALIZE;
            case "SinkMaterializer" -> StepKind.SINK_MATERIALIZER;
            case "ConstraintEnforcer" -> StepKind.CONSTRAINT_ENFORCER;
            case "StreamRecordTimestampInserter" -> StepKind.TIMESTAMP_INSERTER;
            case "Join" -> StepKind.JOIN;
            case "LookupJoin" -> StepKind.LOOKUP_JOIN;
            case "TemporalJoin" -> StepKind.TEMPORAL_JOIN;
            case "Rank" -> StepKind.RANK;
            case "Deduplicate" -> StepKind.DEDUPLICATE;
            default -> kindBySuffix(name);
        };
    }

    private static StepKind kindBySuffix(String name) {
        if (name.endsWith("GroupAggregate")) {
            return StepKind.GROUP_AGGREGATE;
        }
        if (name.endsWith("Aggregate")) {
            return StepKind.OTHER_AGGREGATE;
        }
        return name.endsWith("Join") ? StepKind.OTHER_JOIN : StepKind.OTHER;
    }

    /** Of a Calc: the fields of its input that these of its own may be computed from. None if that cannot be told. */
    public Set<Integer> fieldsBehind(Set<Integer> fields) {
        List<String> outputs = step.fieldNames();
        List<String> select = term("select").orElse(List.of());
        if (select.size() != outputs.size()) {
            return Set.of();
        }
        return fieldsIn(fields.stream()
                .filter(field -> field < outputs.size())
                .map(field -> select.get(field).replaceFirst(Pattern.quote(" AS " + outputs.get(field)) + "$", ""))
                .toList());
    }

    /** Of a Calc: the same as {@link #fieldsBehind}, and the fields that its filter reads. None if that cannot be told. */
    public Set<Integer> fieldsReadFor(Set<Integer> fields) {
        Optional<List<String>> where = term("where");
        if (fields.isEmpty()
                || term("select").orElse(List.of()).size() != step.fieldNames().size()
                || (where.isEmpty() && text.contains(", where=["))) {
            return Set.of();
        }
        return Stream.concat(fieldsBehind(fields).stream(), fieldsIn(where.orElse(List.of())).stream())
                .collect(Collectors.toSet());
    }

    /** Of a Calc: the fields of its input that its filter, or a term of its outermost AND, makes equal to a string. */
    public Set<Integer> pinnedFields() {
        if (kind() != StepKind.CALC) {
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

    /** Of a ChangelogNormalize: the fields of its key. */
    public Set<Integer> keyFields() {
        return term("key").orElse(List.of()).stream()
                .map(step.fieldNames()::indexOf)
                .collect(Collectors.toSet());
    }

    /** Of a regular join: whether it is an inner or a semi join, which retracts nothing unless its inputs do. */
    public boolean isInnerOrSemiJoin() {
        return has("joinType", "InnerJoin") || has("joinType", "LeftSemiJoin");
    }

    /** Of a group aggregate: whether it gives just its groups, as for SELECT DISTINCT. */
    public boolean givesOnlyGroups() {
        return term("groupBy").equals(term("select"));
    }

    /** Of a Deduplicate: whether it keeps each key's last row, and not its first. */
    public boolean keepsLastRow() {
        return has("keep", "LastRow");
    }

    /** Of a Rank: the field, if the step only gets inserts and keeps the one row of each key that is highest in it. */
    public Optional<Integer> keepsHighestOf() {
        if (!has("strategy", "AppendFastStrategy") || !has("rankRange", "rankStart=1", "rankEnd=1")) {
            return Optional.empty();
        }
        return term("orderBy").orElse(List.of()).stream()
                .findFirst()
                .filter(first -> first.endsWith(" DESC"))
                .map(first -> step.fieldNames().indexOf(first.replaceFirst(" DESC$", "")))
                .filter(field -> field >= 0);
    }

    /** Of a source: whether it computes its own watermark from a TIMESTAMP, and not from a TIMESTAMP_LTZ. */
    public boolean computesWallClockWatermark() {
        return PUSHED_WATERMARK
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .anyMatch(expression -> expression.contains("TO_TIMESTAMP(")
                        || (expression.contains("AS TIMESTAMP(") && !expression.contains("LOCAL")));
    }

    /** The fields of the step's input that these expressions name. */
    private Set<Integer> fieldsIn(List<String> expressions) {
        List<String> inputs = step.inputs().get(0).fieldNames();
        String all = String.join(" ", expressions);
        return IntStream.range(0, inputs.size())
                .filter(i -> Pattern.compile("(?<![\\w$])" + Pattern.quote(inputs.get(i)) + "(?![\\w$])")
                        .matcher(all)
                        .find())
                .boxed()
                .collect(Collectors.toSet());
    }

    private boolean has(String name, String... items) {
        return term(name).equals(Optional.of(List.of(items)));
    }

    /** The items of a term such as {@code key=[a, b]}. Empty if there is no such term, or it cannot be told apart. */
    private Optional<List<String>> term(String name) {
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
}
