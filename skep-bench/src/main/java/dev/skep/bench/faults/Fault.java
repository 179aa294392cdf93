package dev.skep.bench.faults;

import dev.skep.core.batch.CommitStep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/**
 * One thing that goes wrong.
 *
 * @param step the committer is held there while the fault strikes; with none, it strikes at a random moment
 * @param calm how many commits pass first; with none, it may strike the recovery from the last fault
 * @param time how long a cut lasts, and how long an unaimed fault waits
 */
record Fault(Kind kind, Optional<CommitStep> step, int calm, Duration time) {
    enum Kind {
        KILL_TASK_MANAGER(8),
        KILL_JOB_MANAGER(3),
        KILL_METASTORE(5),
        /** The process is stopped until another has taken its place, and then goes on. */
        FREEZE_TASK_MANAGER(3),
        CUT_CONNECTIONS(15),
        /** Longer than hive.txn.timeout. */
        LONG_OUTAGE(2),
        /** A call to the metastore takes effect, and its reply never comes. */
        LOSE_REPLY(14);

        /** Of 50 faults. */
        private final int share;

        Kind(int share) {
            this.share = share;
        }
    }

    /** Deals the kinds from shuffled decks, and takes each through the steps. The first 9 have all of both. */
    static List<Fault> plan(long seed, int count) {
        Random random = new Random(seed);
        List<Kind> kinds = new ArrayList<>();
        while (kinds.size() < count) {
            List<Kind> oneOfEach = new ArrayList<>(List.of(Kind.values()));
            List<Kind> rest = new ArrayList<>();
            oneOfEach.forEach(kind -> rest.addAll(Collections.nCopies(kind.share - 1, kind)));
            for (List<Kind> deck : List.of(oneOfEach, rest)) {
                Collections.shuffle(deck, random);
                kinds.addAll(deck);
            }
        }
        List<Optional<CommitStep>> moments = new ArrayList<>(List.of(Optional.empty()));
        Stream.of(CommitStep.values()).map(Optional::of).forEach(moments::add);
        List<Fault> plan = new ArrayList<>();
        for (Kind kind : kinds.subList(0, count)) {
            Collections.shuffle(moments, random);
            Optional<CommitStep> step = Collections.min(
                    moments,
                    Comparator.comparingLong((Optional<CommitStep> moment) -> plan.stream()
                                    .filter(fault -> fault.kind == kind && fault.step.equals(moment))
                                    .count())
                            .thenComparingLong(moment -> plan.stream()
                                    .filter(fault -> fault.step.equals(moment))
                                    .count()));
            plan.add(new Fault(kind, step, random.nextInt(3), Duration.ofMillis(random.nextInt(4_000))));
        }
        return plan;
    }

    /** The call whose reply is lost: the next after the step that changes or fixes something. */
    String call() {
        return switch (step.orElse(CommitStep.CLEANED)) {
            case OPENED -> "lock";
            case LOCKED -> "add_dynamic_partitions";
            case REGISTERED, STAMPED -> "heartbeat";
            case PUBLISHED, MARKED -> "commit_txn";
            case COMMITTED -> "open_txns";
            case CLEANED -> "allocate_table_write_ids";
        };
    }

    @Override
    public String toString() {
        return kind + step.map(at -> " at " + at).orElse(" at a random moment");
    }
}
