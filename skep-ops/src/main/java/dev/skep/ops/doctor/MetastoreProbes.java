package dev.skep.ops.doctor;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.Login;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.HandshakeException;
import dev.skep.core.metastore.MetastoreActivity;
import dev.skep.core.metastore.MetastoreActivity.TransactionEntry;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.ops.survey.CompactionBacklog;
import dev.skep.ops.survey.Humanize;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;

/** Each address of the metastore, its transactions and its compactor. */
public final class MetastoreProbes {
    private static final String CHECK = "metastore";
    private static final long SLOW_MILLIS = 1000;
    private static final Duration OLD = Duration.ofHours(1);

    private MetastoreProbes() {}

    /** The settings for each address alone, with one short try. */
    public static List<HiveSettings> eachAddress(HiveSettings site) {
        return Stream.of(site.get(HiveSettings.METASTORE_URIS, "metastore.thrift.uris")
                        .orElse("")
                        .split(",", -1))
                .map(uri -> site.with(HiveSettings.METASTORE_URIS, uri.strip())
                        .with("hive.metastore.connect.retries", "1")
                        .with("hive.metastore.client.socket.timeout", "8s"))
                .toList();
    }

    public static List<Finding> login(HiveSettings site) throws IOException {
        if (!Login.isNeeded(site)) {
            return List.of();
        }
        Login.ensure(site);
        UserGroupInformation user = UserGroupInformation.getCurrentUser();
        return List.of(Finding.pass(
                "kerberos",
                user.getUserName() + (user.isFromKeytab() ? ", from a keytab" : ", from the ticket cache")));
    }

    public static Finding address(HiveSettings one) {
        String uri = one.get(HiveSettings.METASTORE_URIS).orElse("");
        try (MetastoreConnection metastore = new MetastoreConnection(one)) {
            HiveVersion version = metastore.version();
            if (version == HiveVersion.HIVE_2) {
                return Finding.warn(
                        CHECK,
                        uri + " is Hive 2, whose transactional tables Skep refuses",
                        "Use plain tables, or Hive 3.1 or later.");
            }
            // Takes the faster of two calls, since the first may find the server's caches cold.
            long millis = Math.min(time(metastore), time(metastore));
            return millis > SLOW_MILLIS
                    ? Finding.warn(
                            CHECK,
                            "%s is slow: it takes %s to list its databases".formatted(uri, Humanize.time(millis)),
                            "A commit makes dozens of calls. Look at the metastore's heap and its database, or lengthen the checkpoint interval.")
                    : Finding.pass(
                            CHECK,
                            "%s is Hive %s, and answers in %s%s"
                                    .formatted(
                                            uri,
                                            version == HiveVersion.HIVE_4 ? 4 : 3,
                                            Humanize.time(millis),
                                            one.isMetastoreOn("use.SSL") ? " over TLS" : ""));
        } catch (SkepException e) {
            HandshakeException.Stage stage = e instanceof HandshakeException handshake ? handshake.stage() : null;
            String check = e.code() == ErrorCode.LOGIN_FAILED
                    ? "kerberos"
                    : stage == HandshakeException.Stage.TLS ? "tls" : CHECK;
            return Optional.of(uri)
                    .filter(any -> stage == HandshakeException.Stage.GREETING)
                    .flatMap(MetastoreProbes::otherServer)
                    .orElseGet(() -> Finding.of(
                            check, e, "Check that this is the metastore's address, which usually has the port 9083."));
        }
    }

    private static long time(MetastoreConnection metastore) {
        long start = System.nanoTime();
        new Databases(metastore).names();
        return Duration.ofNanos(System.nanoTime() - start).toMillis();
    }

    /** Begins HiveServer2's greeting, and gives no name, so that no account is tried. */
    private static Optional<Finding> otherServer(String uri) {
        URI address = URI.create(uri);
        try (Socket socket = new Socket()) {
            socket.connect(
                    new InetSocketAddress(address.getHost(), address.getPort() < 0 ? 9083 : address.getPort()), 3000);
            socket.setSoTimeout(3000);
            socket.getOutputStream().write("\1\0\0\0\5PLAIN\5\0\0\0\1\0".getBytes(StandardCharsets.US_ASCII));
            String reply = new String(socket.getInputStream().readNBytes(26), StandardCharsets.ISO_8859_1);
            if (reply.startsWith("\u0015\u0003")) {
                return Optional.of(Finding.fail(
                        "tls",
                        uri + " speaks TLS",
                        "Give its hive-site.xml, with hive.metastore.use.SSL and a truststore."));
            }
            if (reply.contains("Unsupported mechanism")) {
                return Optional.of(
                        Finding.fail(
                                "kerberos",
                                uri + " needs Kerberos",
                                "Give its hive-site.xml, with hive.metastore.sasl.enabled. If its port is 10000, it is HiveServer2."));
            }
            return Optional.of(Finding.fail(
                            CHECK,
                            uri + " is HiveServer2, not the metastore",
                            "Give hive.metastore.uris of HiveServer2's own hive-site.xml. Its port is usually 9083."))
                    .filter(any -> reply.startsWith("\3\0\0") || reply.startsWith("\4\0\0"));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Takes the settings in the site's files for those of HiveServer2. The metastore's own values have no effect. */
    public static List<Finding> transactions(MetastoreConnection metastore, long now) {
        String check = "transactions";
        List<Finding> faults = new ArrayList<>();
        HiveSettings site = metastore.settings();
        Optional<String> manager = site.get("hive.txn.manager");
        boolean concurrency =
                site.get("hive.support.concurrency").map(Boolean::parseBoolean).orElse(false);
        if (manager.filter(name -> name.endsWith(".DbTxnManager")).isPresent() && !concurrency) {
            faults.add(Finding.fail(
                    check,
                    "hive.txn.manager is DbTxnManager without hive.support.concurrency, which Hive refuses",
                    "Set hive.support.concurrency to true."));
        } else if (manager.filter(name -> !name.endsWith(".DbTxnManager")).isPresent()) {
            faults.add(
                    Finding.warn(
                            check,
                            "with this hive.txn.manager, Hive cannot read transactional tables",
                            "Set hive.txn.manager to org.apache.hadoop.hive.ql.lockmgr.DbTxnManager, and hive.support.concurrency to true."));
        }
        List<TransactionEntry> open = new MetastoreActivity(metastore)
                .transactions().stream().filter(TransactionEntry::isOpen).toList();
        open.stream()
                .min(Comparator.comparingLong(TransactionEntry::startedMillis))
                .filter(oldest -> now - oldest.startedMillis() > OLD.toMillis())
                .ifPresent(oldest -> faults.add(Finding.warn(
                        check,
                        "transaction %d of %s at %s has been open for %s, and holds up compaction and cleaning"
                                .formatted(
                                        oldest.id(),
                                        oldest.user(),
                                        oldest.host(),
                                        Humanize.time(now - oldest.startedMillis())),
                        "End its query, or give Hive ABORT TRANSACTIONS " + oldest.id() + ".")));
        return Finding.orPass(faults, check, open.size() + " open, none for more than an hour");
    }

    /**
     * Whether the compactor is on, and gets its work done.
     *
     * @param all a connection to each address that answers. It is enough if one of them runs a service.
     */
    public static List<Finding> compactor(List<MetastoreConnection> all, long now) {
        String check = "compactor";
        List<Finding> faults = new ArrayList<>();
        boolean hive4 = all.get(0).version() == HiveVersion.HIVE_4;
        if (all.stream().allMatch(metastore -> new CompactionQueue(metastore).isKnownToLackWorkers())) {
            faults.add(Finding.warn(
                    check,
                    "the metastore runs no compaction worker, so small files pile up",
                    "Set hive.compactor.worker.threads to 1 or more in the metastore."));
        }
        String cleaner = hive4 ? "compactor.cleaner.on" : "compactor.initiator.on";
        if (all.stream()
                .noneMatch(metastore -> Stream.of("hive.", "metastore.")
                        .anyMatch(
                                prefix -> Boolean.parseBoolean(metastore.serverSetting(prefix + cleaner, "false"))))) {
            faults.add(Finding.warn(
                    check,
                    "the metastore runs no cleaner, so compacted files are never removed",
                    "Set hive." + cleaner + " to true in one metastore."));
        }
        CompactionBacklog backlog = CompactionBacklog.read(all.get(0), Optional.empty(), now);
        List<String> troubles = backlog.requests().stream()
                .flatMap(request -> backlog.trouble(request, CompactionBacklog.USUAL_LIMIT, now).stream())
                .toList();
        if (!troubles.isEmpty()) {
            faults.add(
                    Finding.warn(
                            check,
                            Humanize.some(troubles),
                            "Look at SHOW COMPACTIONS and the worker's log. On Hive 4, 'skep compact TABLE' needs no worker of Hive's."));
        }
        return Finding.orPass(faults, check, "the cleaner is on, and no compaction is stalled");
    }
}
