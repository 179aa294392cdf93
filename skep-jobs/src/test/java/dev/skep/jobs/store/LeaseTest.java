package dev.skep.jobs.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A patient machine would wait an hour for a silent holder, so its getting the lease shows that it did not need to. */
@Timeout(120)
class LeaseTest {
    @TempDir
    Path directory;

    private Machines machines;

    @BeforeEach
    void share() {
        machines = new Machines(directory.resolve("store"));
    }

    @Test
    void aHolderThatIsAliveKeepsItUntilItLetsGo() throws IOException {
        SharedStore standby = machines.patient("b");
        try (Lease held = machines.patient("a").tryServerLease().orElseThrow()) {
            assertThat(standby.tryServerLease()).isEmpty();
            assertThat(standby.activeServer()).contains("process 1 on a");
            assertThat(held.isHeld()).isTrue();
        }

        assertThat(standby.activeServer()).isEmpty();
        standby.tryServerLease().orElseThrow().close();
    }

    @Test
    void theTimesOfItsFilesCountForNothing() throws IOException {
        try (Lease held = machines.patient("a").tryServerLease().orElseThrow();
                Stream<Path> files = Files.list(directory.resolve("store/server"))) {
            for (Path claim :
                    files.filter(file -> file.toString().contains("claim.")).toList()) {
                Files.setLastModifiedTime(claim, FileTime.from(Instant.EPOCH));
            }

            assertThat(machines.patient("b").tryServerLease()).isEmpty();
        }
    }

    @Test
    void aSilentHolderLosesItAndLearnsThatHoweverManyHaveHadItSince() throws IOException {
        Lease paused = machines.paused("a").tryServerLease().orElseThrow();

        machines.impatient("b").tryServerLease().orElseThrow().close();
        for (int i = 0; i < 5; i++) {
            machines.patient("c").tryServerLease().orElseThrow().close();
        }

        try (Lease newest = machines.patient("d").tryServerLease().orElseThrow()) {
            assertThatThrownBy(paused::confirm).hasMessageContaining("LOCK_LOST");
            assertThat(paused.isHeld()).isFalse();
            paused.close();
            assertThat(machines.patient("c").tryServerLease()).isEmpty();
        }
    }

    @Test
    void aHolderThatHasDiedOnThisMachineIsNotWaitedFor() throws Exception {
        LeaseHolder self = new LeaseHolder("a", "a", ProcessHandle.current().pid());
        Process other = new ProcessBuilder("true").start();
        other.waitFor();
        try (Lease dead = machines.paused(new LeaseHolder("a", "a", other.pid()))
                .tryServerLease()
                .orElseThrow()) {
            machines.patient(self).tryServerLease().orElseThrow().close();
        }
    }

    @Test
    void anotherThreadOfTheSameProcessIsRefusedWithoutAWait() throws IOException {
        LeaseHolder self = new LeaseHolder("a", "a", ProcessHandle.current().pid());
        try (Lease held = machines.paused(self).tryServerLease().orElseThrow()) {
            assertThat(machines.patient(self).tryServerLease()).isEmpty();
        }
    }

    @Test
    void ofTwoThatBothFindItFreeOnlyOneWins() throws IOException {
        Folder real = new LocalFolder(directory, directory.resolve("lease"), Visibility.PRIVATE);
        LeaseTerms terms = new LeaseTerms(new LeaseHolder("a", "", 1), Duration.ofMillis(20), Duration.ofHours(1));
        Folder overtaken = new Folder() {
            private boolean looked;

            @Override
            public List<String> names() throws IOException {
                List<String> names = looked ? real.names() : List.of();
                looked = true;
                return names;
            }

            @Override
            public Optional<byte[]> read(String name) throws IOException {
                return real.read(name);
            }

            @Override
            public void create(String name, byte[] bytes) throws IOException {
                real.create(name, bytes);
            }

            @Override
            public void delete(String name) throws IOException {
                real.delete(name);
            }

            @Override
            public Folder child(String name) {
                return real.child(name);
            }
        };

        try (Lease first = Lease.tryAcquire(real, terms, "it").orElseThrow()) {
            assertThat(Lease.tryAcquire(overtaken, terms, "it")).isEmpty();
            assertThat(first.confirm())
                    .filteredOn(file -> file.kind() == NumberedFile.Kind.CLAIM)
                    .hasSize(1);
        }
    }

    @Test
    void manyContendersNeverHoldItAtOnceAndLeaveFewFiles() throws Exception {
        AtomicInteger holders = new AtomicInteger();
        List<Callable<Integer>> contenders = IntStream.range(0, 6)
                .mapToObj(number -> machines.patient("machine " + number / 2))
                .<Callable<Integer>>map(store -> () -> {
                    int most = 0;
                    for (int turns = 0; turns < 10; ) {
                        try (Lease lease = store.tryServerLease().orElse(null)) {
                            if (lease != null) {
                                most = Math.max(most, holders.incrementAndGet());
                                assertThat(lease.confirm()).isNotEmpty();
                                holders.decrementAndGet();
                                turns++;
                            }
                        }
                    }
                    return most;
                })
                .toList();

        ExecutorService threads = Executors.newCachedThreadPool();
        for (Future<Integer> most : threads.invokeAll(contenders)) {
            assertThat(most.get()).isOne();
        }
        threads.shutdown();

        assertThat(directory.resolve("store/server").toFile().list()).hasSizeLessThan(12);
    }
}
