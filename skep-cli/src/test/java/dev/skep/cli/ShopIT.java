package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import dev.skep.testing.TestTrino;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shop example under bad weather, against figures that are worked out here without SQL. */
@Tag("long")
class ShopIT extends WithHome {
    private static final int ORDERS = 3000;
    private static final LocalDateTime OPENING = LocalDateTime.of(2024, 5, 20, 0, 0);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss");
    private static final List<String> LAYERS_FROM_THE_TOP =
            List.of("ads_revenue", "ads_top_products", "dws_sales", "dwd_orders", "ods_orders");

    private record Order(int id, String product, BigDecimal amount, LocalDateTime time) {
        LocalDate day() {
            return time.toLocalDate();
        }

        String window() {
            return row(TIME.format(time.withSecond(0).withMinute(time.getMinute() / 5 * 5)), product, day());
        }
    }

    private final TestHive hive = TestHive.of(HiveRelease.HIVE_4_0);
    private final String conf = "--hive-conf-dir=" + hive.confDir();

    @BeforeEach
    void expectCompactions() {
        hive.excuseCleanerRacesIn(name);
    }

    @AfterEach
    void suspendTheLayers() {
        skep(
                        "sql",
                        conf,
                        "-e",
                        LAYERS_FROM_THE_TOP.stream()
                                .map(layer -> "ALTER MATERIALIZED TABLE " + name + "." + layer + " SUSPEND")
                                .collect(Collectors.joining(";")))
                .succeeds();
    }

    @Test
    void withLateDoubledAndUnorderedEventsAndAKillEveryLayerIsRightAfterRefresh() {
        List<Order> events = events(new Random(8));
        int third = events.size() / 3;
        skep(
                        "sql",
                        conf,
                        "--var",
                        "shop=" + name,
                        "-f",
                        Invocation.ROOT.resolve("examples/shop/shop.sql").toString())
                .succeeds();

        send(events.subList(0, third));
        awaitRows("dws_sales", 1);
        send(events.subList(third, 2 * third));
        awaitRows("ods_orders", third + 1);
        killFlink();
        send(events.subList(2 * third, events.size()));
        awaitRows("ods_orders", events.size());
        awaitRows("dwd_orders", ORDERS);

        Invocation before =
                skep("reconcile", conf, name + ".dws_sales", "--partition", "dt=2024-05-20", "--format", "tsv");
        assertThat(before.fails()).startsWith("error[DIFFERENCES_FOUND]");
        assertThat(before.out()).contains("dt=2024-05-20\tdifferent");
        skep("refresh", conf, name + ".dwd_orders", "--partition", "dt=2024-05-20..2024-05-22", "--downstream")
                .succeeds();

        List<Order> orders = events.stream().distinct().toList();
        String columns = "order_id, product, amount, " + text("ordered_at") + ", dt";
        assertLayer("SELECT " + columns + " FROM ods_orders", rows(events));
        assertLayer("SELECT " + columns + " FROM dwd_orders", rows(orders));
        assertLayer(
                "SELECT " + text("window_start") + ", product, dt, orders, revenue FROM dws_sales",
                orders.stream().collect(Collectors.groupingBy(Order::window)).entrySet().stream()
                        .map(window -> row(window.getKey(), window.getValue().size(), revenue(window.getValue())))
                        .toList());
        Map<LocalDate, List<Order>> days = orders.stream().collect(Collectors.groupingBy(Order::day));
        assertThat(days).hasSize(3);
        assertLayer(
                "SELECT dt, place, product, revenue FROM ads_top_products",
                days.values().stream().flatMap(ShopIT::topThree).toList());
        assertLayer(
                "SELECT dt, revenue, revenue_day_before FROM ads_revenue",
                days.keySet().stream()
                        .map(day -> row(
                                day,
                                revenue(days.get(day)),
                                days.containsKey(day.minusDays(1)) ? revenue(days.get(day.minusDays(1))) : "NULL"))
                        .toList());
    }

    /** Most orders come within a minute of their turn, one in 30 up to a day late, and one in 20 twice. */
    private static List<Order> events(Random random) {
        Map<Double, Order> byArrival = new TreeMap<>();
        for (int id = 0; id < ORDERS; id++) {
            int second = id * 70;
            Order order = new Order(
                    id,
                    List.of("honey", "蜂蜡", "mead", "soap", "pollen").get(random.nextInt(5)),
                    BigDecimal.valueOf(random.nextInt(100, 9999), 2),
                    OPENING.plusSeconds(second));
            byArrival.put(second + random.nextDouble(random.nextInt(30) == 0 ? 86_400 : 100), order);
            if (random.nextInt(20) == 0) {
                byArrival.put(second + random.nextDouble(86_400), order);
            }
        }
        List<Order> events = new ArrayList<>(byArrival.values());
        // However the commits fall, one order comes after its window has closed.
        Order first = events.get(0);
        events.removeIf(first::equals);
        events.add(first);
        return events;
    }

    private void send(List<Order> events) {
        try (KafkaProducer<String, String> kafka = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker()), new StringSerializer(), new StringSerializer())) {
            for (Order order : events) {
                var unused = kafka.send(new ProducerRecord<>(
                        name + "-orders",
                        "{\"order_id\":%d,\"product\":\"%s\",\"amount\":%s,\"ordered_at\":\"%s\"}"
                                .formatted(order.id(), order.product(), order.amount(), TIME.format(order.time()))));
            }
        }
    }

    private void awaitRows(String layer, int count) {
        await().atMost(Invocation.PATIENCE)
                .pollInterval(Duration.ofSeconds(2))
                .untilAsserted(() -> assertThat(hive.query("SELECT 1 FROM " + name + "." + layer)
                                .size())
                        .as(layer)
                        .isGreaterThanOrEqualTo(count));
    }

    private void assertLayer(String query, List<String> expected) {
        List<String> sorted = expected.stream().sorted().toList();
        assertThat(hive.query("USE " + name, query).stream().sorted().toList())
                .as("Hive: " + query)
                .isEqualTo(sorted);
        if (TestTrino.isWanted()) {
            assertThat(TestTrino.query(hive, name, query).stream().sorted().toList())
                    .as("Trino: " + query)
                    .isEqualTo(sorted);
        }
    }

    private static String text(String time) {
        return "substr(CAST(" + time + " AS VARCHAR(40)), 1, 19)";
    }

    private static List<String> rows(List<Order> orders) {
        return orders.stream()
                .map(order -> row(order.id(), order.product(), order.amount(), TIME.format(order.time()), order.day()))
                .toList();
    }

    private static Stream<String> topThree(List<Order> ofDay) {
        List<List<Order>> ranked = ofDay.stream().collect(Collectors.groupingBy(Order::product)).values().stream()
                .sorted(Comparator.comparing(ShopIT::revenue).reversed())
                .toList();
        return Stream.of(1, 2, 3)
                .map(place -> row(
                        ofDay.get(0).day(),
                        place,
                        ranked.get(place - 1).get(0).product(),
                        revenue(ranked.get(place - 1))));
    }

    private static BigDecimal revenue(List<Order> orders) {
        return orders.stream().map(Order::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static String row(Object... cells) {
        return Stream.of(cells).map(String::valueOf).collect(Collectors.joining("\t"));
    }
}
