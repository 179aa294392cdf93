package dev.skep.bench.server;

import com.fasterxml.jackson.databind.json.JsonMapper;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Arguments: any of latency, clients and memory, or none for all. Exits with 1 at a wrong row or a missed target. */
public final class ServerBench {
    private static final int WARM_UP_ROUNDS = 15;
    private static final int ROUNDS = 15;
    private static final int CLIENTS = 20;
    private static final int STATEMENTS = 5000;
    private static final int BETWEEN_SAMPLES = 500;
    private static final int PER_SESSION = 10;

    /** Between the second sample, when all code has been loaded, and the last. */
    private static final double FLAT_MEGABYTES = 16;

    private interface Way {
        List<String> rows(String query) throws Exception;
    }

    private interface Work {
        void run(int number) throws Exception;
    }

    private final UpHome home;
    private final Map<String, Object> figures = new LinkedHashMap<>();
    private final List<String> missed = new ArrayList<>();

    private ServerBench(UpHome home) {
        this.home = home;
    }

    public static void main(String[] arguments) throws Exception {
        List<String> all = List.of("latency", "clients", "memory");
        List<String> parts = arguments.length == 0 ? all : List.of(arguments);
        if (!all.containsAll(parts)) {
            System.err.println("usage: bench/run server [latency] [clients] [memory]");
            System.exit(2);
        }
        ServerBench bench;
        try (UpHome home = new UpHome()) {
            home.start();
            bench = new ServerBench(home);
            if (parts.contains("latency")) {
                bench.latency();
            }
            if (parts.contains("clients")) {
                bench.clients();
            }
            if (parts.contains("memory")) {
                bench.memory();
            }
        }
        bench.figures.put("missed", bench.missed);
        System.out.println(new JsonMapper().writeValueAsString(bench.figures));
        System.exit(bench.missed.isEmpty() ? 0 : 1);
    }

    /** The ways take turns within each round, so that a change in the machine's speed hits all of them. */
    private void latency() throws Exception {
        Map<String, List<Long>> times = new LinkedHashMap<>();
        try (Connection skep = home.connect("sql");
                Connection hive = home.connect("hiveserver2")) {
            Map<String, Way> ways = new LinkedHashMap<>();
            ways.put("skep_command_ms", query -> home.sql(query));
            ways.put("hive_new_client_ms", query -> home.newJdbcClient("hiveserver2", query));
            ways.put("skep_open_ms", query -> JdbcClient.rows(skep, query));
            ways.put("hive_open_ms", query -> JdbcClient.rows(hive, query));
            int bound = 0;
            for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
                StringBuilder line = new StringBuilder("round " + round);
                for (Map.Entry<String, Way> way : ways.entrySet()) {
                    long start = System.nanoTime();
                    List<String> rows = way.getValue().rows(UpHome.query(++bound));
                    long millis = (System.nanoTime() - start) / 1_000_000;
                    UpHome.check(bound, rows);
                    line.append("  ").append(way.getKey()).append(' ').append(millis);
                    if (round >= 0) {
                        times.computeIfAbsent(way.getKey(), any -> new ArrayList<>())
                                .add(millis);
                    }
                }
                System.err.println(line);
            }
        }
        List<Long> medians = times.values().stream()
                .map(own -> own.stream().sorted().toList().get(ROUNDS / 2))
                .toList();
        Iterator<Long> median = medians.iterator();
        times.keySet().forEach(way -> figures.put(way, median.next()));
        atMost("command_vs_new_client", (double) medians.get(0) / medians.get(1), 0.5);
        atMost("open_vs_hive", (double) medians.get(2) / medians.get(3), 1);
    }

    /** All connect first. Each has a variable of its own under the same name, and asks five times. */
    private void clients() throws Exception {
        CountDownLatch connected = new CountDownLatch(CLIENTS);
        long start = System.nanoTime();
        inParallel(CLIENTS, 0, CLIENTS, client -> {
            try (Connection connection = home.connect("sql")) {
                connected.countDown();
                connected.await();
                for (int bound = 100 * client; bound < 100 * client + 5; bound++) {
                    JdbcClient.rows(connection, "SET hivevar:bound=" + bound);
                    UpHome.check(
                            bound, JdbcClient.rows(connection, UpHome.query(0).replace(">= 0", ">= ${bound}")));
                }
            }
        });
        figures.put("clients", CLIENTS);
        figures.put("clients_s", (System.nanoTime() - start) / 1_000_000_000);
    }

    private void memory() throws Exception {
        List<double[]> samples = new ArrayList<>();
        for (int done = 0; done < STATEMENTS; done += BETWEEN_SAMPLES) {
            inParallel(3, done / PER_SESSION, (done + BETWEEN_SAMPLES) / PER_SESSION, this::session);
            samples.add(home.memory("sql"));
            System.err.printf(
                    "%d statements: heap and metaspace of the server %s MB, and of Flink %s MB%n",
                    done + BETWEEN_SAMPLES, rounded(samples.get(samples.size() - 1)), rounded(home.memory("flink")));
        }
        double[] first = samples.get(1);
        double[] last = samples.get(samples.size() - 1);
        figures.put(
                "heap_and_metaspace_mb",
                samples.stream().map(ServerBench::rounded).toList());
        atMost("heap_growth_mb", last[0] - first[0], FLAT_MEGABYTES);
        atMost("metaspace_growth_mb", last[1] - first[1], FLAT_MEGABYTES);
    }

    /** Ten statements in a session of their own, of which three are jobs with code of their own. Each fifth session is a command. */
    private void session(int number) throws Exception {
        String table = "t" + number;
        String query = UpHome.query(number);
        List<String> statements = List.of(
                "SET hivevar:n=" + number,
                "CREATE TABLE " + table
                        + " (k STRING, rows_seen BIGINT, total BIGINT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')",
                "INSERT INTO " + table + " " + query,
                "CREATE VIEW v" + number + " AS SELECT * FROM " + table,
                "EXPLAIN " + query,
                "DESCRIBE " + table,
                query,
                "SELECT * FROM v" + number + " WHERE total > ${n}",
                "DROP VIEW v" + number,
                "DROP TABLE " + table);
        List<String> rows = new ArrayList<>();
        if (number % 5 == 0) {
            rows.addAll(home.sql(String.join(";\n", statements), "--dialect=hive"));
        } else {
            try (Connection connection = home.connect("sql")) {
                for (String statement : statements) {
                    rows.addAll(JdbcClient.rows(connection, statement));
                }
            }
        }
        UpHome.check(number, rows.subList(rows.size() - 20, rows.size() - 10));
        UpHome.check(number, rows.subList(rows.size() - 10, rows.size()));
    }

    private static void inParallel(int threads, int from, int to, Work work)
            throws InterruptedException, ExecutionException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            ExecutorCompletionService<Integer> ended = new ExecutorCompletionService<>(pool);
            IntStream.range(from, to).forEach(number -> {
                var unused = ended.submit(() -> {
                    work.run(number);
                    return number;
                });
            });
            for (int left = to - from; left > 0; left--) {
                ended.take().get();
            }
        } finally {
            pool.shutdownNow();
        }
    }

    private static List<Long> rounded(double[] values) {
        return Arrays.stream(values).mapToObj(Math::round).toList();
    }

    private void atMost(String name, double value, double target) {
        figures.put(name, Math.round(value * 100) / 100.0);
        if (value > target) {
            missed.add(name + " is above " + target);
        }
    }
}
