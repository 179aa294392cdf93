package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads names, constants and stretches of text from the parse tree of a statement in either dialect. */
record StatementParts(String text, Dialect dialect) {
    /** Without quotes and escapes. */
    String value(Token token) {
        return Tokens.of(token, dialect).value();
    }

    String name(ParserRuleContext name) {
        return value(name.getStop());
    }

    List<String> names(List<? extends ParserRuleContext> names) {
        return names.stream().map(this::name).toList();
    }

    List<String> path(HiveQlParser.AnyPathContext path) {
        return names(path.anyName());
    }

    /** As it was written. */
    String textOf(ParserRuleContext part) {
        return text.substring(part.getStart().getStartIndex(), part.getStop().getStopIndex() + 1);
    }

    String textAfter(ParserRuleContext part) {
        return text.substring(part.getStop().getStopIndex() + 1).strip();
    }

    /** Each key, with its value if it has one. */
    Map<String, Optional<String>> partition(HiveQlParser.@Nullable FlinkPartitionContext clause) {
        Map<String, Optional<String>> keys = new LinkedHashMap<>();
        if (clause != null) {
            clause.flinkPartitionKey()
                    .forEach(key -> keys.put(
                            name(key.name()),
                            Optional.ofNullable(key.flinkConstant()).map(this::constant)));
        }
        return keys;
    }

    private String constant(HiveQlParser.FlinkConstantContext constant) {
        if (constant.STRING_LITERAL() != null) {
            return value(constant.getStop());
        }
        if (constant.TRUE() != null || constant.FALSE() != null) {
            return constant.getText().toUpperCase(Locale.ROOT);
        }
        // Hive's decimals may end in D or BD.
        return new BigDecimal(constant.getText().replaceFirst("(?i)B?D$", "")).toPlainString();
    }
}
