package dev.skep.cli;

import static dev.skep.cli.FlinkSqlClient.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

/** Flink's own SQL Client, against the server of {@code skep up}. */
class FlinkSqlClientIT extends WithHome {
    private Invocation run(String tokenFile, String script, String... options) throws IOException {
        return new FlinkSqlClient(directory, "http://" + addressOf("gateway"), token(tokenFile))
                .run(script.replace("${t}", name), options);
    }

    @Test
    void runsSkepsStatementsInBothModesAndDialects() throws IOException {
        Files.writeString(directory.resolve("init.sql"), """
                CREATE TABLE %1$s (id INT, shop STRING, amount INT);
                CREATE TABLE %1$s_new (id INT, amount INT);
                SET 'execution.runtime-mode' = 'batch';
                """.formatted(name));

        Invocation client = run("token", """
                EXECUTE STATEMENT SET BEGIN
                INSERT INTO ${t} VALUES (1, '北京', 10), (2, '北京', 5);
                INSERT INTO ${t}_new VALUES (2, 6);
                END;
                BEGIN STATEMENT SET;
                INSERT INTO ${t}_new VALUES (3, 7);
                END;
                MERGE INTO ${t} t USING ${t}_new s ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET amount = s.amount
                WHEN NOT MATCHED THEN INSERT VALUES (s.id, CAST(NULL AS STRING), s.amount);
                SELECT id, shop, amount, 7 / 2 AS half FROM ${t} ORDER BY id;
                SET table.sql-dialect = hive;
                SELECT 7 / 2 AS half, nvl(shop, "it's; none") AS shop FROM ${t} WHERE id = 3;
                RESET;
                SELECT COUNT(*) AS n FROM ${t} WHERE id < 3;
                CREATE MATERIALIZED TABLE ${t}_total FRESHNESS = INTERVAL '1' HOUR REFRESH_MODE = FULL AS
                SELECT SUM(amount) AS total FROM ${t};
                SELECT * FROM ${t}_total;
                DROP MATERIALIZED TABLE ${t}_total;
                SHOW TABLES LIKE '${t}_%';
                SELECT * FROM;
                """, "--init", "init.sql").succeeds();

        assertThat(rows(client))
                .as(client::out)
                .containsExactly(
                        "id,shop,amount,half",
                        "1,北京,10,3",
                        "2,北京,6,3",
                        "3,<NULL>,7,3",
                        "half,shop",
                        "3.5,it's; none",
                        "op,n",
                        "+I,1",
                        "-U,1",
                        "+U,2",
                        "op,total",
                        "+I,23",
                        "table name",
                        name + "_new");
        assertThat(client.out()).contains("Job ID: ", "error[INVALID_SQL]").doesNotContain("\tat ");
    }

    @Test
    void endlessQueryEndsWithItsClient() throws IOException {
        Invocation client = run("token", """
                CREATE TEMPORARY TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');
                SET 'pipeline.name' = '${t}';
                SELECT * FROM ticks;
                """);
        try {
            await().atMost(Invocation.PATIENCE).until(() -> stateOfTheJob().equals("RUNNING") || !client.isRunning());
            assertThat(client.isRunning()).as(client::out).isTrue();
        } finally {
            client.interrupt().status();
        }

        await().atMost(Invocation.PATIENCE).until(() -> stateOfTheJob().equals("CANCELED"));
    }

    private String stateOfTheJob() throws IOException {
        return flink().get("/jobs/overview")
                .json()
                .path("jobs")
                .valueStream()
                .filter(job -> job.path("name").asText().equals(name))
                .map(job -> job.path("state").asText())
                .findAny()
                .orElse("");
    }

    @Test
    void readOnlyTokenQueriesAndIsToldThatItCannotWrite() throws IOException {
        sql("CREATE TABLE ${t} (n INT)");

        Invocation client = run("read-token", """
                SET 'execution.runtime-mode' = 'batch';
                SELECT COUNT(*) AS n FROM ${t};
                DROP TABLE ${t};
                """).succeeds();

        assertThat(rows(client)).as(client::out).containsExactly("n", "0");
        assertThat(client.out()).contains("this session is read-only");
        assertThat(sql("SHOW TABLES")).contains(name);
    }

    @Test
    void withAKeyStoreTheGatewayAndTheConsoleSpeakOnlyTls() throws Exception {
        Path keys = directory.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        String options =
                "-genkeypair -keyalg RSA -dname CN=skep -ext san=ip:127.0.0.1 -storepass changeit -keystore keys.p12";
        Invocation.process(directory, Map.of(), keytool, options.split(" ", -1)).succeeds();
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(keys.toFile(), "changeit".toCharArray()));
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        HttpClient trusting = HttpClient.newBuilder().sslContext(tls).build();
        Map<String, String> environment = new HashMap<>(ENVIRONMENT);
        environment.put("SKEP_TLS_PASSWORD", "changeit");

        try (Serving serving = Serving.of(
                Invocation.process(directory, environment, LAUNCHER, "serve", "--port=0", "--tls-keystore=" + keys))) {
            String gateway = addressOf("gateway");
            Invocation client = new FlinkSqlClient(directory, "https://" + gateway, serving.token())
                    .run(
                            "SHOW CURRENT DATABASE;",
                            "-Dsecurity.ssl.rest.truststore=" + keys,
                            "-Dsecurity.ssl.rest.truststore-password=changeit",
                            "-Dsecurity.ssl.algorithms=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")
                    .succeeds();

            assertThat(rows(client)).as(client::out).endsWith("default");
            assertThat(serving.address()).startsWith("https://");
            assertThat(new Http(trusting, serving.address(), serving.token())
                            .get("api/server")
                            .status())
                    .isEqualTo(200);
            for (String plain : List.of("http://" + gateway, serving.address().replace("https:", "http:"))) {
                assertThatThrownBy(() -> new Http(plain, "").get("")).hasCauseInstanceOf(IOException.class);
            }
        } finally {
            // The other tests need the server of 'skep up' back.
            await().atMost(Invocation.PATIENCE)
                    .until(() -> skep("status", "--format=tsv").succeeds().out().contains("gateway\trunning\thttp://"));
        }
    }

    @Test
    void wrongTokenIsToldHowToGiveTheRightOne() throws IOException {
        Invocation client = new FlinkSqlClient(directory, "http://" + addressOf("gateway"), "wrong").run("SELECT 1;");

        assertThat(client.status()).isNotZero();
        assertThat(client.err()).contains("The token is missing or wrong", "FLINK_REST_CLIENT_HEADERS");
    }
}
