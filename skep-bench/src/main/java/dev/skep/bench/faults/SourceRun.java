package dev.skep.bench.faults;

import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Strikes between a source and its job, one fault after another, until the first that ends wrongly. */
final class SourceRun {
    /** The sources that can be struck. */
    enum Source {
        KAFKA,
        MYSQL
    }

    /** @param only the kinds of fault to take, or none for all */
    record Plan(List<Source> sources, int faults, long seed, List<String> only) {}

    private SourceRun() {}

    static List<SourceReport> run(HiveRelease release, Plan plan, Path directory, Consumer<String> progress)
            throws IOException {
        String guarantees = Files.readString(Path.of("docs", "guarantees.md"));
        List<SourceReport> reports = new ArrayList<>();
        Map<String, String> settings = new TreeMap<>(FaultRun.SAFE_CLEANER);
        settings.putAll(FaultRun.NO_SIZE_ESTIMATE);
        try (Processes processes = new Processes(directory)) {
            FlinkCluster flink = new FlinkCluster(processes, new Gate(), directory);
            try (TestHive hive = TestHive.start(release, settings)) {
                // Every table is compacted while it is read.
                hive.excuseCleanerRacesIn(hive.warehouse().getFileName().toString());
                FaultRun.until("Flink to start", flink::isListening);
                for (Source source : plan.sources()) {
                    String name = source.name().toLowerCase(Locale.ROOT);
                    SourceFaults.Rig rig = new SourceFaults.Rig(
                            hive,
                            flink,
                            new Owner(directory.resolve(name + ".sql"), flink, hive.metastoreUri()),
                            new SourceReport(name, guarantees),
                            directory,
                            new Random(plan.seed()));
                    strike(source == Source.KAFKA ? KafkaFaults::new : MysqlFaults::new, rig, plan, progress);
                    reports.add(rig.report());
                }
            }
        }
        return reports;
    }

    private static void strike(
            Function<SourceFaults.Rig, SourceFaults> server,
            SourceFaults.Rig rig,
            Plan plan,
            Consumer<String> progress) {
        try (SourceFaults source = server.apply(rig)) {
            List<String> kinds = source.kinds().stream()
                    .filter(kind -> plan.only().isEmpty() || plan.only().contains(kind))
                    .toList();
            if (kinds.isEmpty()) {
                rig.report().fail("--only names none of " + source.kinds());
                return;
            }
            try {
                source.begin();
                for (String kind : shuffled(kinds, plan.faults(), new Random(plan.seed()))) {
                    if (!rig.report().failures().isEmpty()) {
                        break;
                    }
                    rig.report().strike(kind);
                    progress.accept("%d/%d %s".formatted(rig.report().faults(), plan.faults(), kind));
                    source.strike(kind);
                }
            } catch (Owner.Stalled e) {
                rig.report().fail(String.valueOf(e.getMessage()));
            }
            rig.owner().leave();
        }
    }

    /** Every kind comes once before any comes again. */
    static List<String> shuffled(List<String> kinds, int count, Random random) {
        List<String> plan = new ArrayList<>();
        while (plan.size() < count) {
            List<String> round = new ArrayList<>(kinds);
            Collections.shuffle(round, random);
            plan.addAll(round);
        }
        return plan.subList(0, count);
    }
}
