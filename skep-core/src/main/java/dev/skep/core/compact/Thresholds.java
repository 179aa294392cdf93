package dev.skep.core.compact;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.table.HiveTable;
import java.util.Optional;

/** When Hive would compact, by its settings and the table's own {@code compactorthreshold.*}. */
public record Thresholds(boolean enabled, int deltas, double deltaShare) {
    public static Thresholds of(HiveSettings settings, HiveTable table) {
        return new Thresholds(
                isEnabled(table),
                (int) number(settings, table, "hive.compactor.delta.num.threshold", 10),
                number(settings, table, "hive.compactor.delta.pct.threshold", 0.1));
    }

    private static boolean isEnabled(HiveTable table) {
        String own = table.parameters().get(CompactionGuard.AUTO_COMPACTION);
        if (own == null) {
            return table.parameters().entrySet().stream()
                    .noneMatch(parameter -> parameter.getKey().equalsIgnoreCase("no_auto_compaction")
                            && Boolean.parseBoolean(parameter.getValue()));
        }
        if (!own.equalsIgnoreCase("true") && !own.equalsIgnoreCase("false")) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "%s is neither true nor false for %s: '%s'"
                            .formatted(CompactionGuard.AUTO_COMPACTION, table.name(), own));
        }
        return Boolean.parseBoolean(own);
    }

    private static double number(HiveSettings settings, HiveTable table, String key, double fallback) {
        Optional<String> text = Optional.ofNullable(table.parameters().get("compactorthreshold." + key))
                .or(() -> settings.get(key));
        try {
            return text.map(Double::valueOf).orElse(fallback);
        } catch (NumberFormatException e) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    e,
                    "%s is not a number for %s: '%s'".formatted(key, table.name(), text.orElse("")));
        }
    }

    Optional<CompactionKind> due(MergePlan plan) {
        if (plan.baseBytes() > 0 && plan.deltaBytes() > deltaShare * plan.baseBytes()) {
            return Optional.of(CompactionKind.MAJOR);
        }
        if (plan.deltaCount() <= deltas) {
            return Optional.empty();
        }
        return Optional.of(plan.baseBytes() == 0 ? CompactionKind.MAJOR : CompactionKind.MINOR);
    }
}
