package dev.skep.testing;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** The three hive-site.xml files of a test Hive: the client's, the metastore's and HiveServer2's. */
record HiveSite(
        HiveRelease release, Path root, int metastorePort, int hiveServerPort, int derbyPort, Surroundings around) {

    String metastoreUri() {
        return "thrift://127.0.0.1:" + metastorePort;
    }

    Path database() {
        return root.resolve("derby");
    }

    Map<String, String> client() {
        Map<String, String> site = new TreeMap<>();
        String base =
                around.fileSystem().map(uri -> uri + "/" + root.getFileName()).orElse("file://" + root);
        site.put("hive.metastore.uris", metastoreUri());
        site.put("hive.metastore.warehouse.dir", base + "/warehouse");
        site.put("hive.metastore.warehouse.external.dir", base + "/external");
        site.put("hive.support.concurrency", "true");
        site.put("hive.txn.manager", "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager");
        return site;
    }

    Map<String, String> metastore() {
        Map<String, String> site = server();
        site.put("javax.jdo.option.ConnectionURL", "jdbc:derby:" + database());
        site.put("hive.metastore.thrift.bind.host", "127.0.0.1");
        site.put("hive.metastore.server.min.threads", "4");
        site.put("metastore.compactor.clean.aborts.using.cleaner", "false");
        // For the doctor, which asks here. The tests' own HiveServer2 still fetches, since a job takes it a second.
        site.put("hive.fetch.task.conversion", "none");
        if (release == HiveRelease.HIVE_4_0 && around.usesDerby()) {
            site.put("hive.metastore.hmshandler.proxy", "dev.skep.derby.OrderedLocking");
        }
        site.putAll(around.servers());
        return site;
    }

    Map<String, String> hiveServer() {
        Map<String, String> site = server();
        site.put("hive.server2.thrift.bind.host", "127.0.0.1");
        site.put("hive.server2.thrift.port", String.valueOf(hiveServerPort));
        site.put("hive.server2.webui.port", "0");
        site.put("hive.server2.enable.doAs", "false");
        site.put("hive.server2.logging.operation.enabled", "false");
        // It starts beside the metastore, and waits for it.
        site.put("hive.metastore.connect.retries", "240");
        site.put("hive.metastore.client.connect.retry.delay", "1s");
        if (release == HiveRelease.HIVE_4_0) {
            // ALTER TABLE ... COMPACT goes to the metastore's database, not through Thrift.
            site.put("javax.jdo.option.ConnectionURL", "jdbc:derby://127.0.0.1:" + derbyPort + "/" + database());
            site.put("javax.jdo.option.ConnectionDriverName", "org.apache.derby.jdbc.ClientDriver");
        }
        site.putAll(around.servers());
        return site;
    }

    /** Hive 3.1 compacts in the metastore and Hive 4 in HiveServer2, so both get all of this. */
    private Map<String, String> server() {
        Map<String, String> site = client();
        site.put("hadoop.tmp.dir", scratch("hadoop"));
        site.put("hive.exec.scratchdir", scratch("hive"));
        site.put("hive.user.install.directory", scratch("jars"));
        site.put("mapreduce.jobtracker.staging.root.dir", scratch("mapreduce"));
        site.put("tez.staging-dir", scratch("tez"));

        site.put("hive.async.log.enabled", "false");
        site.put("hive.exec.dynamic.partition.mode", "nonstrict");
        site.put("hive.metastore.event.db.notification.api.auth", "false");
        site.put("hive.notification.event.poll.interval", "0s");
        site.put("hive.query.results.cache.enabled", "false");
        site.put("hive.scheduled.queries.executor.enabled", "false");

        site.put("hive.metastore.housekeeping.threads.on", "true");
        site.put("hive.compactor.initiator.on", "true");
        site.put("hive.compactor.cleaner.on", "true");
        site.put("hive.compactor.cleaner.run.interval", "1s");
        site.put("hive.compactor.worker.threads", "1");
        site.put("hive.compactor.worker.sleep.time", "1s");

        site.put("hive.execution.engine", "tez");
        site.put("hive.exec.submit.local.task.via.child", "false");
        site.put("hive.tez.container.size", "256");
        site.put("mapreduce.framework.name", "local");
        site.put("mapreduce.client.completion.pollinterval", "100");
        site.put("mapreduce.client.progressmonitor.pollinterval", "100");
        site.put("mapreduce.job.counters.max", "100000");
        site.put("mapreduce.job.counters.groups.max", "10000");
        site.put("tez.local.mode", "true");
        site.put("tez.local.mode.without.network", "true");
        site.put("tez.ignore.lib.uris", "true");
        site.put("tez.am.tez-ui.webservice.enable", "false");
        site.put("tez.counters.max", "100000");
        site.put("tez.counters.max.groups", "10000");
        site.put("tez.runtime.optimize.local.fetch", "true");
        site.put("tez.runtime.io.sort.mb", "16");
        site.put("tez.runtime.unordered.output.buffer.size-mb", "16");
        return site;
    }

    private String scratch(String name) {
        return root.resolve("scratch").resolve(name).toString();
    }

    /** Writes hive-site.xml into a new directory of that name, and returns the directory. */
    Path write(String name, Map<String, String> defaults, Map<String, String> overrides) throws IOException {
        Map<String, String> settings = new TreeMap<>(defaults);
        settings.putAll(overrides);
        Path directory = Files.createDirectories(root.resolve(name));
        write(directory.resolve("hive-site.xml"), settings);
        if (!around.hadoop().isEmpty()) {
            write(directory.resolve("core-site.xml"), around.hadoop());
        }
        return directory;
    }

    private static void write(Path file, Map<String, String> settings) throws IOException {
        StringWriter out = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
            xml.writeStartElement("configuration");
            for (Map.Entry<String, String> setting : settings.entrySet()) {
                xml.writeCharacters("\n  ");
                xml.writeStartElement("property");
                element(xml, "name", setting.getKey());
                element(xml, "value", setting.getValue());
                xml.writeEndElement();
            }
            xml.writeEndDocument();
            xml.flush();
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
        // The servers of a shared Hive may be reading the file.
        if (Files.notExists(file) || !Files.readString(file).equals(out.toString())) {
            Files.writeString(file, out.toString());
        }
    }

    private static void element(XMLStreamWriter xml, String name, String text) throws XMLStreamException {
        xml.writeStartElement(name);
        xml.writeCharacters(text);
        xml.writeEndElement();
    }
}
