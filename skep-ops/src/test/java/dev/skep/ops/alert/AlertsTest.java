package dev.skep.ops.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.table.TableName;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.CheckRound;
import dev.skep.ops.check.VerdictSummary;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.CompactionBacklog;
import dev.skep.ops.survey.JobReading;
import dev.skep.ops.survey.LineageEdge;
import dev.skep.ops.survey.TableReading;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertsTest {
    private static final Channel CHANNEL =
            new Channel(Channel.Type.WEBHOOK, URI.create("http://127.0.0.1/hook"), "", "");

    @TempDir
    Path directory;

    /** Each round is that of a new process. */
    private void round(long second, CheckRound round) {
        try (HistoryDatabase history = new HistoryDatabase(directory.resolve("a b?.db"))) {
            new Alerts(history, List.of(CHANNEL)).take("lane", round, second * 1000);
        }
    }

    private void round(long second, CheckResult.Status status) {
        round(
                second,
                new CheckRound(
                        List.of(new CheckRound.Entry(
                                new CheckResult("c", "k", "s", status, "at " + second, second * 1000),
                                Duration.ofSeconds(30))),
                        any -> false));
    }

    private List<String> queued() {
        try (HistoryDatabase history = new HistoryDatabase(directory.resolve("a b?.db"))) {
            return history.all(NoticeSender.outbox(CHANNEL)).stream()
                    .map(notice -> (notice.firing() ? "firing " : "resolved ") + notice.message())
                    .toList();
        }
    }

    @Test
    void onlyASustainedFailureFiresAndItFiresOnce() {
        round(10, CheckResult.Status.FAIL);
        round(30, CheckResult.Status.PASS);
        round(40, CheckResult.Status.FAIL);
        round(60, CheckResult.Status.FAIL);
        assertThat(queued()).isEmpty();

        round(70, CheckResult.Status.FAIL);
        round(80, CheckResult.Status.ERROR);
        round(90, CheckResult.Status.WAITING);
        round(100, CheckResult.Status.FAIL);
        round(200, CheckResult.Status.PASS);
        round(210, CheckResult.Status.PASS);

        assertThat(queued()).containsExactly("firing at 70", "resolved at 200");
    }

    @Test
    void checkThatCannotRunIsAnAlertUntilItIsKnownToBeGone() {
        round(10, CheckResult.Status.ERROR);
        round(40, CheckResult.Status.ERROR);
        round(50, new CheckRound(List.of(), any -> true));
        assertThat(queued()).containsExactly("firing cannot be checked: at 40");

        round(60, new CheckRound(List.of(), any -> false));
        assertThat(queued()).containsExactly("firing cannot be checked: at 40", "resolved no longer checked");
    }

    private void execute(String script) throws SQLException {
        try (Connection connection = DriverManager.getConnection(
                        "jdbc:sqlite:" + directory.resolve("a b?.db").toUri());
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }

    @Test
    void historyOfTheFirstFormatOpensWhole() throws IOException, SQLException {
        execute(Files.readString(Path.of("src/test/resources/stored/history-1.sql")));

        round(100, CheckResult.Status.PASS);

        assertThat(queued()).containsExactly("firing at 40", "resolved at 100");
        try (HistoryDatabase history = new HistoryDatabase(directory.resolve("a b?.db"))) {
            assertThat(history.all(TableReading.LATEST).get(0).series(history, 0))
                    .extracting(TableReading.Sample::rows)
                    .containsExactly(1L, 3L);
            assertThat(history.all(CompactionBacklog.LATEST).get(0).of(new TableName("d", "t")))
                    .hasSize(1);
            assertThat(history.all(VerdictSummary.KEPT))
                    .extracting(VerdictSummary::state)
                    .containsExactly("equal");
            assertThat(history.all(LineageEdge.KEPT)).containsExactly(new LineageEdge("d.s", "d.t"));
            assertThat(history.since(JobReading.SAMPLES, 0))
                    .extracting(JobReading.Sample::read)
                    .containsExactly(5L);
        }
    }

    @Test
    void newerHistoryIsRefused() throws SQLException {
        execute("PRAGMA user_version = 2");

        assertThatThrownBy(this::queued).hasMessageStartingWith("error[FORMAT_TOO_NEW]");
    }

    @Test
    void failureIsAnnouncedEvenAfterTheCheckCouldNotRunAndToAChannelThatIsNew() {
        round(10, CheckResult.Status.ERROR);
        round(40, CheckResult.Status.ERROR);
        round(50, CheckResult.Status.FAIL);
        round(60, CheckResult.Status.FAIL);
        assertThat(queued()).containsExactly("firing cannot be checked: at 40", "firing at 50");

        Channel mended = new Channel(Channel.Type.WEBHOOK, URI.create("http://127.0.0.1/other"), "", "");
        try (HistoryDatabase history = new HistoryDatabase(directory.resolve("a b?.db"))) {
            for (int start = 0; start < 2; start++) {
                new Alerts(history, List.of(mended)).take("another", new CheckRound(List.of(), any -> true), 0);
            }
            assertThat(history.all(NoticeSender.outbox(mended)))
                    .extracting(Notice::message)
                    .containsExactly("at 60");
        }
    }
}
