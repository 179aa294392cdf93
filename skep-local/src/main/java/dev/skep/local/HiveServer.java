package dev.skep.local;

import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** HiveServer2 over the embedded metastore, with Tez in its own process. Its classes are called by reflection, as the metastore's are. */
final class HiveServer implements EmbeddedServer {
    private static final String SITE = """
            hive.server2.webui.port=0
            hive.server2.enable.doAs=false
            hive.server2.logging.operation.enabled=false
            hive.support.concurrency=true
            hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager
            hive.async.log.enabled=false
            hive.exec.dynamic.partition.mode=nonstrict
            hive.metastore.event.db.notification.api.auth=false
            hive.notification.event.poll.interval=0s
            hive.query.results.cache.enabled=false
            hive.scheduled.queries.executor.enabled=false
            hive.fetch.task.conversion=none
            hive.execution.engine=tez
            hive.exec.submit.local.task.via.child=false
            hive.tez.container.size=256
            mapreduce.framework.name=local
            # In one JVM, the tasks of two queries would mix up which file and partition a row is from.
            # So all queries take turns at one Tez, whatever a script sets.
            hive.server2.tez.initialize.default.sessions=true
            hive.server2.tez.default.queues=default
            hive.server2.tez.sessions.per.default.queue=1
            hive.server2.tez.sessions.custom.queue.allowed=ignore
            hive.conf.locked.list=hive.execution.engine,hive.fetch.task.conversion,hive.server2.enable.doAs,tez.job.name
            tez.session.am.dag.submit.timeout.secs=-1
            tez.local.mode=true
            tez.local.mode.without.network=true
            tez.ignore.lib.uris=true
            tez.am.tez-ui.webservice.enable=false
            tez.counters.max=100000
            tez.counters.max.groups=10000
            tez.runtime.optimize.local.fetch=true
            tez.runtime.io.sort.mb=16
            tez.runtime.unordered.output.buffer.size-mb=16
            """;

    private final HomeLayout home;

    HiveServer(HomeLayout home) {
        this.home = home;
    }

    @Override
    public void run(int port) throws IOException, XMLStreamException, ReflectiveOperationException {
        Properties site = new Properties();
        site.load(new StringReader(SITE));
        site.put("hive.server2.thrift.bind.host", Service.HOST);
        site.put("hive.server2.thrift.port", String.valueOf(port));
        site.put("hive.metastore.uris", Service.METASTORE.address(Ports.assigned(home, Service.METASTORE)));
        site.put("hive.metastore.warehouse.dir", "file:" + MetastoreServer.warehouseThatHiveCanRead(home));
        site.put("hive.metastore.warehouse.external.dir", "file:" + home.external());
        for (String key : List.of(
                "hadoop.tmp.dir",
                "hive.exec.scratchdir",
                "hive.user.install.directory",
                "mapreduce.jobtracker.staging.root.dir",
                "tez.staging-dir")) {
            site.put(key, home.temporary(Service.HIVESERVER2).resolve(key).toString());
        }
        write(site);
        // The task of a cancelled query can outlive its turn.
        Class.forName("dev.skep.tez.SeparateQueries").getMethod("apply").invoke(null);
        Object arguments = new String[0];
        Class.forName("org.apache.hive.service.server.HiveServer2")
                .getMethod("main", String[].class)
                .invoke(null, arguments);
        new Semaphore(0).acquireUninterruptibly();
    }

    /** Writes the settings into the working directory, which is on the class path. Tez reads no system properties. */
    private static void write(Properties site) throws IOException, XMLStreamException {
        try (Writer out = Files.newBufferedWriter(Path.of("hive-site.xml"))) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
            xml.writeStartElement("configuration");
            for (String name : new TreeSet<>(site.stringPropertyNames())) {
                xml.writeEmptyElement("property");
                xml.writeAttribute("name", name);
                xml.writeAttribute("value", site.getProperty(name));
            }
            xml.writeEndDocument();
            xml.flush();
        }
    }
}
