package dev.skep.server.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.function.Kind;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.run.RunStore;
import dev.skep.server.security.Permission;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.ErrorReport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is decided before Hive or Flink is asked. */
class SessionRegistryTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String REACHED = "the statement has reached the services";

    @TempDir
    Path directory;

    private static final class NoServices implements EmbeddedServices {
        @Override
        public void start(Kind service) {
            throw new SkepException(ErrorCode.SERVICE_FAILED, REACHED);
        }

        @Override
        public String address(Kind service) {
            throw new SkepException(ErrorCode.SERVICE_FAILED, REACHED);
        }

        @Override
        public Optional<String> addressIfRunning(Kind service) {
            return Optional.empty();
        }

        @Override
        public boolean isHeld() {
            return false;
        }

        @Override
        public Optional<JobStatus> recordedOutcome(JobID job) {
            return Optional.empty();
        }

        @Override
        public RuntimeException explain(RuntimeException failure) {
            return failure;
        }
    }

    /** For two sessions, each with two open statements. */
    private SessionRegistry registry(Duration idleTimeout) {
        return new SessionRegistry(
                new Workspace(
                        RunStore.inHome(directory), Environment.NONE, directory, Map.of(), new NoServices(), () -> {}),
                SessionConfig.of(SessionConfig.Mode.BATCH).withDialect(Dialect.HIVE),
                new ServerLimits(2, idleTimeout, 2, 1 << 20, 1 << 20));
    }

    private static ClientSession open(SessionRegistry sessions, Permission permission) {
        return sessions.open(permission, config -> config);
    }

    private String failureOfReadOnly(String statement) {
        try (SessionRegistry sessions = registry(PATIENCE)) {
            ClientOperation operation = open(sessions, Permission.READ).submit(statement);
            assertThat(operation.awaitEnd(PATIENCE)).isEqualTo(ClientOperation.State.FAILED);
            assertThatThrownBy(() -> operation.fetch(1, Duration.ZERO)).isInstanceOf(RuntimeException.class);
            return ErrorReport.brief(operation.failure().orElseThrow());
        }
    }

    @Test
    void aSessionPastTheLimitIsRefusedUntilAnotherIsClosed() {
        try (SessionRegistry sessions = registry(PATIENCE)) {
            assertThatThrownBy(() -> sessions.open(
                            Permission.WRITE, config -> config.withSettings(Map.of("parallelism.default", "many"))))
                    .hasMessageContaining("many");
            ClientSession first = open(sessions, Permission.WRITE);
            ClientSession second = open(sessions, Permission.READ);

            assertThatThrownBy(() -> open(sessions, Permission.WRITE)).hasMessageContaining("2 sessions open");
            first.close();
            first.close();

            open(sessions, Permission.WRITE);
            assertThatThrownBy(() -> open(sessions, Permission.WRITE)).hasMessageContaining("2 sessions open");
            assertThat(sessions.get(second.id(), Permission.READ)).isSameAs(second);
        }
    }

    @Test
    void aStatementPastTheLimitIsRefusedUntilAnotherIsClosed() {
        try (SessionRegistry sessions = registry(PATIENCE)) {
            ClientSession session = open(sessions, Permission.WRITE);
            ClientOperation first = session.submit("SELECT 1");
            session.submit("SELECT 2");

            assertThatThrownBy(() -> session.submit("SELECT 3")).hasMessageContaining("2 statements open");
            first.close();

            assertThat(session.operation(session.submit("SELECT 3").id())).isNotNull();
            assertThatThrownBy(() -> session.operation(first.id())).hasMessageContaining("no such statement");
        }
    }

    @Test
    void anIdleSessionEndsAndFreesItsPlace() {
        try (SessionRegistry sessions = registry(Duration.ofMillis(1))) {
            ClientSession idle = open(sessions, Permission.WRITE);
            ClientSession other = open(sessions, Permission.WRITE);

            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .until(() -> open(sessions, Permission.WRITE).id() != null);

            await().atMost(PATIENCE)
                    .untilAsserted(() -> Stream.of(idle, other)
                            .forEach(session -> assertThatThrownBy(() -> sessions.get(session.id(), Permission.WRITE))
                                    .hasMessageContaining("no such session")));
        }
    }

    @Test
    void theReadOnlyTokenDoesNotReachTheOthersSession() {
        try (SessionRegistry sessions = registry(PATIENCE)) {
            UUID id = open(sessions, Permission.WRITE).id();

            assertThatThrownBy(() -> sessions.get(id, Permission.READ)).hasMessageContaining("no such session");
            assertThatThrownBy(() -> sessions.open(
                            Permission.READ, config -> config.withSettings(Map.of("pipeline.jars", "file:/a.jar"))))
                    .hasMessageContaining("cannot set pipeline.jars");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (1)",
                "SET a=1; DROP TABLE t",
                "ADD JAR /a.jar",
                "SET pipeline.jars=file:/a.jar",
                "SET yarn.ship-files=/a",
                "SET hiveconf:io.tmp.dirs=/a",
                "SET high-availability=a.Factory",
                "SET hivevar:v=DROP TABLE t; ${v}",
                "SELECT reflect('a.B', 'c')",
                "SET table.sql-dialect=default; SELECT * FROM t /***/ ' */ /*+ OPTIONS('path'='/a') */ -- '\n AS a",
                "SET table.sql-dialect=default; EXPLAIN CREATE TABLE x WITH ('connector' = 'print') AS SELECT 1"
            })
    void aReadOnlySessionRefuses(String statement) {
        assertThat(failureOfReadOnly(statement)).contains("read-only");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "EXPLAIN SELECT replace('a', 'b', 'c')",
                "USE a",
                "SET hivevar:day-before=1",
                "SET hive.exec.parallel=true",
                "SET table.sql-dialect=default"
            })
    void aReadOnlySessionLetsThrough(String statement) {
        assertThat(failureOfReadOnly(statement)).contains(REACHED);
    }
}
