package dev.skep.core.compact;

import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * What change streams still need of a table, so that Skep's compactions can keep it while they are stopped. A claim
 * is the name of an empty file beside the table, which exists whole or not at all.
 */
public record HistoryClaims(Storage storage, HiveTable table) {
    private static final Pattern NAME = Pattern.compile("([0-9a-f-]+)_created(\\d+)_write(\\d+)_until(\\d+)");

    private record Claim(Path file, String reader, long created, long writeId, long until) {}

    private Path directory() {
        return directoryOf(table.name(), table.location());
    }

    private static Path directoryOf(TableName name, String location) {
        return new Path(new Path(location).getParent(), "_skep_readers/" + name.qualified());
    }

    /** Whether a change stream has ever claimed anything of a table of that name. */
    public static boolean anyOn(Storage storage, TableName name, String location) throws IOException {
        return storage.exists(directoryOf(name, location));
    }

    /** Replaces the reader's earlier claim. No write above the id will be folded into a base until then. */
    public void claim(UUID reader, long writeId, Instant until) throws IOException {
        List<Claim> earlier = list();
        Path file = new Path(
                directory(),
                reader + "_created" + table.createTime() + "_write" + writeId + "_until" + until.getEpochSecond());
        storage.write(file, new byte[0]);
        for (Claim claim : earlier) {
            if (claim.reader().equals(reader.toString())
                    && !claim.file().getName().equals(file.getName())) {
                storage.delete(claim.file());
            }
        }
    }

    /** Empty if nobody has a claim. Removes those that have run out. */
    OptionalLong highestFoldable() throws IOException {
        LongStream.Builder limits = LongStream.builder();
        for (Claim claim : list()) {
            if (claim.created() == table.createTime()
                    && claim.until() > Instant.now().getEpochSecond()) {
                limits.add(claim.writeId());
            } else if (claim.created() <= table.createTime()) {
                storage.delete(claim.file());
            }
        }
        return limits.build().min();
    }

    private List<Claim> list() throws IOException {
        List<Claim> claims = new ArrayList<>();
        for (FileStatus file : storage.listIfPresent(directory())) {
            Matcher name = NAME.matcher(file.getPath().getName());
            if (name.matches()) {
                claims.add(new Claim(
                        file.getPath(),
                        name.group(1),
                        Long.parseLong(name.group(2)),
                        Long.parseLong(name.group(3)),
                        Long.parseLong(name.group(4))));
            }
        }
        return claims;
    }
}
