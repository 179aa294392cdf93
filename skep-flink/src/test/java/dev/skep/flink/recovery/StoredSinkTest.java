package dev.skep.flink.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableName;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.StoredFixture;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The fixture is a Flink savepoint of a job that had committed the rows 1 to 4 and staged 5 and 6,
 * with those staged files and its ledger. Users have such files: if this fails, migrate them.
 */
class StoredSinkTest {
    static final StoredFixture FIXTURE = new StoredFixture("sink-v1");
    static final TableName LEDGER = new TableName("skep_sys", "ledger_kept_t_791b0834");

    private static final int COMMITS = 2;

    static Session session(HiveRelease release) {
        TestHive.of(release).execute("CREATE DATABASE kept");
        return new Session(TestHive.of(release), "kept");
    }

    static Path ledgerDirectory(Session session) {
        return Path.of(
                URI.create(new Tables(session.metastore).get(LEDGER).storage().location()));
    }

    @ParameterizedTest
    @EnumSource
    void aJobGoesOnFromTheFirstFormatsAndRefusesNewerOnes(HiveRelease release, @TempDir Path directory)
            throws IOException {
        try (Session session = session(release);
                Pipeline pipeline = new Pipeline(session, directory.resolve("state"))) {
            // The first write to a Hive makes Skep's database.
            session.sql("CREATE TABLE other (n INT)", "INSERT INTO other VALUES (1)");
            Path room = FIXTURE.restore(directory, session.stored("t").getCreateTime());
            restoreLedger(session, room);
            pipeline.stageIn(room.resolve("staging")).set("restart-strategy.type", "exponential-delay");
            String savepoint = room.resolve("savepoint").toString();

            Path newer = room.resolve("newer");
            StoredFixture.copy(
                    Path.of(savepoint), newer, bytes -> bytes.replace("\"formatVersion\":1", "\"formatVersion\":9"));
            assertThat(pipeline.restore(newer.toString(), 2).failure())
                    .contains("error[FORMAT_TOO_NEW]: the sink's saved state has format version 9");
            setLedgerVersion(session, 9);
            assertThat(pipeline.restore(savepoint, 2).failure())
                    .contains("error[FORMAT_TOO_NEW]: the ledger " + LEDGER + " has format version 9");
            setLedgerVersion(session, 1);

            pipeline.restore(savepoint, 2).send(8).finish();

            pipeline.assertRows(List.of(5, 6, 7, 8));
            assertThat(pipeline.staged()).isEmpty();
        }
    }

    private static void restoreLedger(Session session, Path room) throws IOException {
        session.inHive(Files.readString(room.resolve("ledger.sql")));
        for (int i = 0; i < COMMITS; i++) {
            try (HiveTransaction transaction =
                    HiveTransaction.forWriting(session.metastore, "a write id of the fixture")) {
                transaction.allocateWriteId(LEDGER);
                transaction.lock(TableLock.toInsertAlone(LEDGER));
                transaction.commit();
            }
        }
        StoredFixture.copy(room.resolve("ledger"), ledgerDirectory(session), UnaryOperator.identity());
    }

    private static void setLedgerVersion(Session session, int version) {
        session.inHive("ALTER TABLE %s SET TBLPROPERTIES ('skep.format-version'='%d')".formatted(LEDGER, version));
    }
}
