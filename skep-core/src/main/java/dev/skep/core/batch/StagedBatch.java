package dev.skep.core.batch;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.table.TableShape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files of one checkpoint, which one Hive transaction publishes. It may only follow {@code previous}.
 *
 * @param files those of one writer are in the order in which it staged them
 * @param key if given, what each row does to those that have its key
 */
public record StagedBatch(
        @JsonProperty("previous") CommitPosition previous,
        @JsonProperty("position") CommitPosition position,
        @JsonProperty("checkpoint") long checkpoint,
        @JsonProperty("shape") TableShape shape,
        @JsonProperty("files") List<StagedFile> files,
        @JsonProperty("key") @Nullable TableKey key) {
    public StagedBatch {
        files = List.copyOf(files);
        if (files.isEmpty() || position.sequence() != previous.sequence() + 1) {
            throw new IllegalArgumentException("A batch has files, and directly follows the one before");
        }
    }

    public long rows() {
        return files.stream()
                .filter(file -> file.content() != StagedFile.Content.NEW_KEYS)
                .mapToLong(StagedFile::rows)
                .sum();
    }

    /** Whether it may delete rows. */
    public boolean deletes() {
        return upserts() || rowFiles().size() < files.size();
    }

    public boolean upserts() {
        return key != null && key.rules().kind() != KeyRules.Kind.UNIQUE;
    }

    public List<StagedFile> rowFiles() {
        return files.stream()
                .filter(file -> file.content() == StagedFile.Content.ROWS)
                .toList();
    }

    /** Those that it has rows for. */
    public List<String> partitions() {
        return rowFiles().stream()
                .map(StagedFile::partition)
                .distinct()
                .sorted()
                .toList();
    }
}
