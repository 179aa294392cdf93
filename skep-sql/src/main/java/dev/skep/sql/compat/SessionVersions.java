package dev.skep.sql.compat;

import dev.skep.core.SkepException;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.metastore.Tables;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TablePart;
import dev.skep.core.read.TableParts;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.input.Resource;
import dev.skep.ingest.Connectors;
import dev.skep.sql.engine.Versions;
import dev.skep.sql.script.LocalPaths;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at files, tables and topics as a session names them. Files are known by their names, sizes and times, a
 * transactional table by its commits, and a topic by its end offsets.
 *
 * @param metastores by the names of their catalogs
 */
record SessionVersions(
        CatalogManager catalogs,
        Connectors connectors,
        Function<String, Optional<MetastoreConnection>> metastores,
        Supplier<ZoneId> zone,
        LocalPaths paths)
        implements Versions {
    private static final Logger LOG = LoggerFactory.getLogger(SessionVersions.class);

    /** To list more for each statement could take longer than the statement, which may read only one. */
    private static final int MAX_LISTED_PARTITIONS = 500;

    /** @param name relative to what was listed, so that files which have only moved are the same */
    private record Listed(String name, long bytes, long modified) {
        String text() {
            return name + ":" + bytes + ":" + modified;
        }
    }

    @Override
    public Optional<String> of(Resource resource) {
        try {
            return switch (resource.kind()) {
                case FILES, LOADED_FILES -> files(resource).map(SessionVersions::digestOf);
                case HIVE_TABLE -> table(resource);
                case TOPIC -> topic(resource);
                case DATE -> Optional.of(LocalDate.now(zone.get()).toString());
                case OTHER -> Optional.empty();
            };
        } catch (IOException | SkepException e) {
            // A statement that needs it will report what is wrong.
            LOG.info("Cannot tell the version of {}", resource.describe(), e);
            return Optional.empty();
        }
    }

    @Override
    public boolean isOlderThan(Resource resource, Instant time) {
        if (resource.kind() == Resource.Kind.DATE) {
            return LocalDate.ofInstant(time, zone.get()).equals(LocalDate.now(zone.get()));
        }
        try {
            return files(resource)
                    .filter(files -> files.stream().allMatch(file -> file.modified() <= time.toEpochMilli()))
                    .isPresent();
        } catch (IOException | SkepException e) {
            LOG.info("Cannot tell the age of {}", resource.describe(), e);
            return false;
        }
    }

    private Optional<String> topic(Resource resource) {
        return catalogs.getTable(resource.table())
                .map(table -> table.getTable().getOptions())
                // A hint may have named another topic than the table does.
                .filter(options ->
                        Connectors.resourceOf(resource.table(), options).equals(Optional.of(resource)))
                .map(options -> digest(connectors.endsOf(resource.table(), options)));
    }

    private Optional<String> table(Resource resource) throws IOException {
        MetastoreConnection metastore = metastores.apply(resource.name().get(0)).orElse(null);
        if (metastore == null) {
            return Optional.empty();
        }
        Optional<String> view = queryOfView(metastore, resource);
        if (view.isPresent()) {
            return view.map(SessionVersions::digest);
        }
        HiveTable table = find(metastore, resource).orElse(null);
        if (table == null) {
            return Optional.of(ABSENT);
        }
        if (!table.isTransactional()) {
            return filesOf(metastore, table).map(files -> digest(table.createTime() + digestOf(files)));
        }
        IdSnapshot writes = new Snapshots(metastore).of(table.name()).writeIds();
        // A write that has failed takes an id too, and changes no row.
        long last = writes.highWatermark();
        while (last > 0 && !writes.isCommitted(last)) {
            last--;
        }
        long newest = last;
        return Optional.of(digest(List.of(
                        table.createTime(),
                        newest,
                        writes.open().stream().filter(id -> id < newest).toList(),
                        new TableParts(metastore, table).names(RowFilter.ANY))
                .toString()));
    }

    private static Optional<TableDefinition> stored(MetastoreConnection metastore, Resource table) {
        return new Tables(metastore)
                .find(new TableName(table.name().get(1), table.name().get(2)));
    }

    private static Optional<String> queryOfView(MetastoreConnection metastore, Resource view) {
        return stored(metastore, view).filter(TableDefinition::isView).map(TableDefinition::expandedQuery);
    }

    private static Optional<HiveTable> find(MetastoreConnection metastore, Resource table) {
        return stored(metastore, table)
                .filter(found -> !found.isView())
                .map(found -> HiveTable.of(found, metastore.version()));
    }

    /** Empty if they cannot be listed from here. */
    private Optional<List<Listed>> files(Resource resource) throws IOException {
        if (resource.kind() == Resource.Kind.FILES) {
            Optional<String> path = connectors.reachable(resource.name().get(0));
            return path.isEmpty()
                    ? Optional.empty()
                    : Optional.of(under(new org.apache.flink.core.fs.Path(path.get())));
        }
        boolean ofHive = resource.kind() == Resource.Kind.LOADED_FILES || resource.kind() == Resource.Kind.HIVE_TABLE;
        MetastoreConnection metastore =
                ofHive ? metastores.apply(resource.name().get(0)).orElse(null) : null;
        if (metastore == null) {
            return Optional.empty();
        }
        if (resource.kind() == Resource.Kind.LOADED_FILES) {
            return Optional.of(loaded(new Storage(metastore.settings()), resource));
        }
        Optional<HiveTable> table = find(metastore, resource);
        return table.isEmpty() ? Optional.of(List.of()) : filesOf(metastore, table.get());
    }

    private static List<Listed> under(org.apache.flink.core.fs.Path root) throws IOException {
        FileSystem files = root.getFileSystem();
        List<Listed> found = new ArrayList<>();
        if (files.exists(root)) {
            collect(files, files.getFileStatus(root), "", found);
        }
        return found;
    }

    private static void collect(
            FileSystem files, org.apache.flink.core.fs.FileStatus entry, String name, List<Listed> found)
            throws IOException {
        if (!entry.isDir()) {
            found.add(new Listed(name, entry.getLen(), entry.getModificationTime()));
            return;
        }
        org.apache.flink.core.fs.FileStatus[] children = files.listStatus(entry.getPath());
        if (children == null) {
            throw new IOException("Cannot list " + entry.getPath());
        }
        for (org.apache.flink.core.fs.FileStatus child : children) {
            if (!BucketFiles.isHidden(child.getPath().getName())) {
                collect(files, child, name + "/" + child.getPath().getName(), found);
            }
        }
    }

    private List<Listed> loaded(Storage storage, Resource resource) throws IOException {
        String given = resource.name().get(1);
        Path pattern = Boolean.parseBoolean(resource.name().get(2))
                ? new Path(new Path("file:/"), new Path(paths.resolve(given)))
                : new Path(given);
        List<Listed> found = new ArrayList<>();
        for (FileStatus match :
                Objects.requireNonNullElse(storage.of(pattern).globStatus(pattern), new FileStatus[0])) {
            for (FileStatus file : match.isDirectory() ? PlainFiles.list(storage, match.getPath()) : List.of(match)) {
                found.add(new Listed(file.getPath().getName(), file.getLen(), file.getModificationTime()));
            }
        }
        return found;
    }

    private static Optional<List<Listed>> filesOf(MetastoreConnection metastore, HiveTable table) throws IOException {
        TableParts parts = new TableParts(metastore, table);
        List<String> names = parts.names(RowFilter.ANY);
        if (names.size() > MAX_LISTED_PARTITIONS) {
            return Optional.empty();
        }
        Storage storage = new Storage(metastore.settings());
        List<Listed> found = new ArrayList<>();
        for (TablePart part : parts.describe(names)) {
            for (FileStatus file : PlainFiles.list(storage, part.location())) {
                found.add(new Listed(file.getPath().toString(), file.getLen(), file.getModificationTime()));
            }
        }
        return Optional.of(found);
    }

    private static String digestOf(List<Listed> files) {
        return files.isEmpty()
                ? ABSENT
                : digest(files.stream().map(Listed::text).sorted().toList().toString());
    }

    private static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
