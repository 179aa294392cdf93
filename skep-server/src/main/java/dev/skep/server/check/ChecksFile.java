package dev.skep.server.check;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.table.TableName;
import dev.skep.ops.alert.Channel;
import dev.skep.ops.check.Check;
import dev.skep.ops.check.CheckPlan;
import dev.skep.ops.check.RowRule;
import dev.skep.ops.check.TableRule;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.sql.config.Yaml;
import dev.skep.sql.script.SourceText;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;

/** Reads a file of checks, and of where their alerts go. */
public final class ChecksFile {
    public static final String NAME = "checks.yaml";

    private static final Duration USUAL_ROW_INTERVAL = Duration.ofMinutes(10);
    private static final Duration LONGEST_LOOK_BACK = Duration.ofDays(7).plusHours(12);

    /** Each kind of check of a table, with the keys that belong to it. */
    private static final Map<String, List<String>> KINDS = Map.ofEntries(
            Map.entry("freshness", List.of()),
            Map.entry("latest-partition", List.of("delay", "zone")),
            Map.entry("min-rows", List.of("per")),
            Map.entry("max-drop", List.of("per", "ago")),
            Map.entry("max-files", List.of()),
            Map.entry("max-deltas", List.of()),
            Map.entry(TableRule.COMPACTION, List.of()),
            Map.entry("not-null", List.of("partition")),
            Map.entry("unique", List.of("partition")),
            Map.entry("accepted", List.of("partition")),
            Map.entry("reconcile", List.of("partition", "key", "tolerance")),
            Map.entry("sql", List.of()));

    private final Yaml root;
    private final UnaryOperator<String> variables;
    private final Optional<Duration> sustain;
    private final List<Check<TableRule>> ofTables = new ArrayList<>();
    private final List<Check<RowRule>> ofRows = new ArrayList<>();
    private final Map<String, Duration> idle = new HashMap<>();
    private final Set<String> names = new HashSet<>();

    /** @param variables fills those that it knows */
    public ChecksFile(SourceText source, UnaryOperator<String> variables) {
        this.root = Yaml.parse(source).withOnly("checks", "alerts", "for", "defaults", "ignore", "request-compactions");
        this.variables = variables;
        this.sustain = optionalTime(root.get("for"));
        root.get("checks").items().forEach(this::read);
        root.get("alerts").items().forEach(alert -> alert.withOnly("type", "url", "secret", "prefix"));
    }

    public CheckPlan plan() {
        List<String> ignored =
                root.get("ignore").items().stream().map(this::filled).toList();
        return new CheckPlan(
                ofTables,
                ofRows,
                flag(root.get("defaults"), true),
                name -> ignored.stream()
                        .anyMatch(pattern -> FilenameUtils.wildcardMatch(name, pattern, IOCase.INSENSITIVE)),
                idle,
                sustain.orElse(CheckPlan.USUAL_SUSTAIN));
    }

    public boolean requestsCompactions() {
        return flag(root.get("request-compactions"), false);
    }

    public List<Channel> channels(UnaryOperator<String> secrets) {
        List<Channel> channels = new ArrayList<>();
        for (Yaml alert : root.get("alerts").items()) {
            List<String> types =
                    Stream.of(Channel.Type.values()).map(Channel.Type::toString).toList();
            String type = alert.get("type").optionalText().orElse("webhook").toLowerCase(Locale.ROOT);
            if (!types.contains(type)) {
                throw alert.get("type").failure("unknown type " + type, Yaml.choices(type, types));
            }
            if (alert.get("secret").isGiven() && !List.of("dingtalk", "feishu").contains(type)) {
                throw alert.get("secret").failure("only dingtalk and feishu take a secret");
            }
            Channel channel = new Channel(
                    Channel.Type.valueOf(type.toUpperCase(Locale.ROOT)),
                    address(alert.get("url"), filled(alert.get("url"), secrets)),
                    alert.get("secret").isGiven() ? filled(alert.get("secret"), secrets) : "",
                    alert.get("prefix").isGiven() ? filled(alert.get("prefix")) : "[Skep]");
            if (channels.stream().anyMatch(other -> other.url().equals(channel.url()))) {
                throw alert.failure("this url is given twice");
            }
            channels.add(channel);
        }
        return channels;
    }

    private static URI address(Yaml yaml, String text) {
        try {
            URI url = new URI(text.strip());
            if (url.getHost() != null
                    && url.getPort() <= 0xFFFF
                    && List.of("http", "https").contains(String.valueOf(url.getScheme()))) {
                return url;
            }
        } catch (URISyntaxException e) {
            // The exception's message would show the key in the address.
        }
        throw yaml.failure("url takes an address that begins with http:// or https://");
    }

    private void read(Yaml entry) {
        if (entry.get("job").isGiven()) {
            idle.put(filled(entry.withOnly("job", "idle").get("job")), time(entry.get("idle")));
            return;
        }
        List<String> common = List.of("table", "name", "every", "for");
        entry.withOnly(Stream.of(
                        KINDS.keySet().stream(),
                        KINDS.values().stream().flatMap(List::stream),
                        common.stream(),
                        Stream.of("job"))
                .flatMap(keys -> keys)
                .distinct()
                .sorted()
                .toArray(String[]::new));
        List<String> kinds =
                entry.entries().keySet().stream().filter(KINDS::containsKey).toList();
        if (kinds.isEmpty()) {
            throw entry.failure(
                    "this entry checks nothing",
                    "Give one of " + String.join(", ", new TreeSet<>(KINDS.keySet())) + ".");
        }
        entry.entries().forEach((key, value) -> {
            if (!kinds.contains(key)
                    && !common.contains(key)
                    && kinds.stream()
                            .noneMatch(
                                    kind -> KINDS.getOrDefault(kind, List.of()).contains(key))) {
                throw value.failure(key + " does not go with " + String.join(" or ", kinds));
            }
        });
        for (String kind : kinds) {
            try {
                read(entry, kind, kinds.size() == 1);
            } catch (SkepException e) {
                throw e.code() == ErrorCode.INVALID_CONFIGURATION
                        ? e
                        : entry.failure(e.summary(), e.details().toArray(String[]::new));
            }
        }
    }

    private void read(Yaml entry, String kind, boolean alone) {
        boolean ofNoTable = kind.equals("sql") && !entry.get("table").isGiven();
        String subject = ofNoTable
                ? ""
                : TableName.parse(filled(entry.get("table")), "default").toString();
        String name = entry.get("name").isGiven() || ofNoTable
                ? entry.get("name").text() + (alone ? "" : " " + kind)
                : subject + " " + kind;
        if (!names.add(name)) {
            throw entry.failure("there is already a check called '" + name + "'", "Give this one a name.");
        }
        Optional<Duration> every = optionalTime(entry.get("every"));
        Optional<Duration> own = optionalTime(entry.get("for"));
        tableRule(entry, kind)
                .ifPresentOrElse(
                        rule -> ofTables.add(new Check<>(
                                name,
                                kind,
                                subject,
                                rule,
                                every.orElse(Duration.ZERO),
                                own.or(() -> sustain).orElse(CheckPlan.USUAL_SUSTAIN))),
                        () -> ofRows.add(new Check<>(
                                name,
                                kind,
                                subject,
                                rowRule(entry, kind, subject),
                                every.orElse(USUAL_ROW_INTERVAL),
                                own.orElse(Duration.ZERO))));
    }

    private Optional<TableRule> tableRule(Yaml entry, String kind) {
        Yaml value = entry.get(kind);
        return Optional.ofNullable(
                switch (kind) {
                    case "freshness" -> TableRule.freshness(time(value));
                    case "latest-partition" -> partitionRule(entry, value);
                    case "min-rows" -> TableRule.minRows(count(value), window(entry, Duration.ZERO));
                    case "max-drop" -> {
                        if (!value.text().matches("\\d{1,2}(\\.\\d+)? ?%")) {
                            throw value.failure("max-drop takes a share below 100%, such as 50%");
                        }
                        Duration ago = optionalTime(entry.get("ago")).orElse(Duration.ofDays(1));
                        yield TableRule.maxDrop(
                                Double.parseDouble(value.text().replace("%", "")), window(entry, ago), ago);
                    }
                    case "max-files" -> TableRule.maxFiles(count(value));
                    case "max-deltas" -> TableRule.maxDeltas(count(value));
                    case TableRule.COMPACTION -> TableRule.compaction(time(value));
                    default -> null;
                });
    }

    private static Duration window(Yaml entry, Duration ago) {
        Duration per = time(entry.get("per"));
        if (per.isZero() || per.plus(ago).compareTo(LONGEST_LOOK_BACK) > 0) {
            throw entry.get("per").failure("a rate needs some time, and looks back for at most 7 days and 12 hours");
        }
        return per;
    }

    private static TableRule partitionRule(Yaml entry, Yaml value) {
        if (!value.hasKeys()) {
            if (!value.text().equalsIgnoreCase("true")
                    || entry.get("delay").isGiven()
                    || entry.get("zone").isGiven()) {
                throw value.failure(
                        "latest-partition takes true, or patterns such as {dt: yyyy-MM-dd}, with which delay and zone go");
            }
            return TableRule.latestPartition();
        }
        ZoneId zone = entry.get("zone")
                .optionalText()
                .map(name -> HiveSettings.zone("zone", name))
                .orElseGet(ZoneId::systemDefault);
        Map<String, DateTimeFormatter> formats = new LinkedHashMap<>();
        value.entries().forEach((key, pattern) -> {
            String advice = "Write it like yyyy-MM-dd, yyyyMMdd or HH. Other text goes in single quotes.";
            try {
                formats.put(
                        key,
                        DateTimeFormatter.ofPattern(pattern.text(), Locale.ROOT).withZone(zone));
            } catch (IllegalArgumentException e) {
                throw pattern.failure("'" + pattern.text() + "' is not a pattern of a time", advice);
            }
            if (pattern.text().replaceAll("'.*?'", "").matches(".*([YDh]|y\\W?m).*")) {
                throw pattern.failure(
                        "in '" + pattern.text()
                                + "', Y is the year of a week, D the day of a year, m a minute and h an hour up to 12",
                        advice);
            }
        });
        return TableRule.expectedPartition(
                formats, optionalTime(entry.get("delay")).orElse(Duration.ZERO));
    }

    private RowRule rowRule(Yaml entry, String kind, String subject) {
        Yaml value = entry.get(kind);
        if (kind.equals("sql")) {
            return RowRule.noRows(value.text());
        }
        RowRule.Extent extent = new RowRule.Extent(
                TableName.parse(subject, "default"),
                entry.get("partition").isGiven() ? filled(entry.get("partition")) : "");
        return switch (kind) {
            case "not-null" -> RowRule.notNull(extent, columns(value));
            case "unique" -> RowRule.unique(extent, columns(value));
            case "accepted" -> {
                Map<String, List<String>> values = new LinkedHashMap<>();
                value.entries()
                        .forEach((column, list) -> values.put(
                                column(column),
                                some(list).stream().map(Yaml::text).toList()));
                if (values.isEmpty()) {
                    throw value.failure("accepted takes columns with their values, such as {state: [paid, sent]}");
                }
                yield RowRule.accepted(extent, values);
            }
            default -> {
                String tolerance = entry.get("tolerance").optionalText().orElse("0");
                if (!tolerance.matches("\\d{1,38}(\\.\\d{1,38})?")) {
                    throw entry.get("tolerance").failure("tolerance takes a number, such as 0.01");
                }
                yield RowRule.reconciled(
                        extent,
                        value.text().equalsIgnoreCase("true") ? null : filled(value),
                        new ComparisonOptions(
                                entry.get("key").isGiven() ? columns(entry.get("key")) : List.of(),
                                List.of(),
                                new BigDecimal(tolerance),
                                0));
            }
        };
    }

    private static List<Yaml> some(Yaml list) {
        if (list.items().isEmpty()) {
            throw list.failure("this list is empty");
        }
        return list.items();
    }

    private static List<String> columns(Yaml list) {
        return some(list).stream()
                .flatMap(item -> Stream.of(item.text().split(",", -1)))
                .map(ChecksFile::column)
                .toList();
    }

    private static String column(String written) {
        return written.replace("`", "").strip().toLowerCase(Locale.ROOT);
    }

    private String filled(Yaml yaml) {
        return filled(yaml, UnaryOperator.identity());
    }

    private String filled(Yaml yaml, UnaryOperator<String> secrets) {
        String text = secrets.apply(variables.apply(yaml.text()));
        if (text.contains("${")) {
            throw yaml.failure(
                    "this names a variable that has no value",
                    "Give it with --var, or in skep.yaml. A secret can stand only in url and secret.");
        }
        return text;
    }

    private static boolean flag(Yaml yaml, boolean otherwise) {
        String text = yaml.optionalText().orElse(String.valueOf(otherwise));
        if (!text.matches("(?i)true|false")) {
            throw yaml.failure("'" + text + "' is neither true nor false");
        }
        return Boolean.parseBoolean(text);
    }

    private static long count(Yaml yaml) {
        if (!yaml.text().matches("\\d{1,15}")) {
            throw yaml.failure("'" + yaml.text() + "' is not a count", "Write it in digits alone, like 1000.");
        }
        return Long.parseLong(yaml.text());
    }

    private static Optional<Duration> optionalTime(Yaml yaml) {
        return yaml.isGiven() ? Optional.of(time(yaml)) : Optional.empty();
    }

    private static Duration time(Yaml yaml) {
        if (!yaml.text().matches("0|\\d{1,6} ?(s|secs?|seconds?|m|min|minutes?|h|hours?|d|days?)")) {
            throw yaml.failure("'" + yaml.text() + "' is not a time", "Write it like 30s, 5m, 2h or 1d.");
        }
        ConfigOption<Duration> time = ConfigOptions.key("time").durationType().noDefaultValue();
        return Configuration.fromMap(Map.of(time.key(), yaml.text())).get(time);
    }
}
