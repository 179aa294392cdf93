package dev.skep.jobs.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.jobs.store.RunFiles.Content;
import dev.skep.jobs.store.RunFiles.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SharedRunFilesTest {
    @TempDir
    Path directory;

    private Path store;
    private Machines machines;

    @BeforeEach
    void share() {
        store = directory.resolve("store");
        machines = new Machines(store);
    }

    private static Content text(String text) {
        return new Content(text, Instant.ofEpochMilli(1_700_000_000_000L));
    }

    private static String modeOf(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    @Test
    void anotherMachineReadsWhatWasWrittenLast() throws IOException {
        SharedRunFiles there = machines.patient("b").run("a: 100%3A 订单");
        try (Writer writer = machines.patient("a").run("a: 100%3A 订单").tryLock().orElseThrow()) {
            for (int i = 1; i <= 12; i++) {
                writer.put("count", text("number " + i));
                assertThat(there.read("count")).contains(text("number " + i));
            }
            writer.put("gone", text(""));
            writer.delete("gone");
        }

        assertThat(there.readAll()).isEqualTo(Map.of("count", text("number 12")));
        assertThat(machines.patient("b").runNames()).containsExactly("a: 100%3A 订单");
    }

    @Test
    void whatAPausedHolderWritesAfterATakeoverIsRefusedAndNeverRead() throws IOException {
        Writer paused = machines.paused("a").run("job").tryLock().orElseThrow();
        paused.put("record", text("before"));

        machines.impatient("b").run("job").tryLock().orElseThrow().close();

        assertThatThrownBy(() -> paused.put("record", text("late"))).hasMessageContaining("LOCK_LOST");
        assertThatThrownBy(() -> paused.delete("record")).hasMessageContaining("LOCK_LOST");
        assertThatThrownBy(paused::isStopRequested).hasMessageContaining("LOCK_LOST");
        paused.close();
        SharedRunFiles later = machines.patient("c").run("job");
        assertThat(later.read("record")).contains(text("before"));
        later.tryLock().orElseThrow().close();
        assertThat(later.read("record")).contains(text("before"));
    }

    @Test
    void aRequestToStopReachesTheHolderAndNotTheNext() throws IOException {
        SharedRunFiles run = machines.patient("a").run("job");
        try (Writer first = run.tryLock().orElseThrow()) {
            assertThat(first.isStopRequested()).isFalse();
            machines.patient("b").run("job").requestStop();
            await().atMost(Duration.ofMinutes(1)).until(first::isStopRequested);
        }

        try (Writer next = run.tryLock().orElseThrow()) {
            next.confirm();
            assertThat(next.isStopRequested()).isFalse();
        }
    }

    @Test
    void theLogKeepsTheOrderOfSeveralMachinesAndDropsItsOldestPart() throws IOException {
        SharedRunFiles here = machines.patient("a").run("job");
        SharedRunFiles there = machines.patient("b").run("job");
        here.appendLog("one\n");
        here.appendLog("two\n");
        there.appendLog("three\n");
        here.appendLog("four\n");
        assertThat(there.readLog()).isEqualTo("one\ntwo\nthree\nfour\n");

        for (int i = 0; i < 40; i++) {
            there.appendLog("there " + i + "\n");
            here.appendLog("here " + i + "\n");
        }

        assertThat(there.readLog()).doesNotContain("one").endsWith("there 39\nhere 39\n");
    }

    @Test
    void othersCanOnlyAskWhetherAJobIsRevoked() throws IOException {
        SharedStore shared = machines.patient("a");
        shared.run("job").tryLock().orElseThrow().close();
        shared.setRevoked("1234", true);

        assertThat(modeOf(store)).isEqualTo("rwx--x--x");
        assertThat(modeOf(store.resolve("runs"))).isEqualTo("rwx------");
        assertThat(modeOf(store.resolve("revoked"))).isEqualTo("rwx--x--x");
        assertThat(shared.revocationOf("1234")).isEqualTo("file://" + store.resolve("revoked/1234"));
        assertThat(store.resolve("revoked/1234")).exists();
    }

    @Test
    void aStoreThatWasMadeForAGroupIsOpenToIt() throws IOException {
        Files.setPosixFilePermissions(Files.createDirectory(store), PosixFilePermissions.fromString("rwxrwxr-x"));

        machines.patient("a").run("job").tryLock().orElseThrow().close();

        assertThat(modeOf(store.resolve("runs/job"))).isEqualTo("rwxrwx---");
        int setgid = (int) Files.getAttribute(store.resolve("runs/job"), "unix:mode") & 02000;
        assertThat(setgid).isNotZero();
    }

    @Test
    void aDamagedVersionIsNotPassedOverForAnOlderOne() throws IOException {
        SharedRunFiles run = machines.patient("a").run("job");
        run.tryLock().orElseThrow().close();
        Files.writeString(store.resolve("runs/job/files.9.ab.0"), "{\"formatVersion\":1,");

        assertThatThrownBy(run::readAll).hasMessageContaining("files.9.ab.0 is damaged");
    }
}
