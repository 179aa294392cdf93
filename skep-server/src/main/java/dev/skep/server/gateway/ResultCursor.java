package dev.skep.server.gateway;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.gateway.compat.ResultPage;
import dev.skep.server.session.ClientOperation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a statement's result in pages that are numbered from 0. A client asks for the next, or again for the last. Any
 * other number is refused, so no row is passed over or repeated unnoticed. A page of its own marks the end.
 */
final class ResultCursor {
    private static final Logger LOG = LoggerFactory.getLogger(ResultCursor.class);
    private static final int PAGE_ROWS = 5000;

    /** Flink's SQL Client asks again at once after an empty page. */
    private static final Duration WAIT = Duration.ofMillis(500);

    private final ClientOperation operation;
    private final boolean openSet;
    private long next;
    private volatile @Nullable ResultPage last;
    private volatile boolean delivered;
    private boolean exhausted;

    /** @param openSet whether the text ends inside a statement set */
    ResultCursor(ClientOperation operation, boolean openSet) {
        this.operation = operation;
        this.openSet = openSet;
    }

    /** Empty while the result has not begun. Throws what the statement has failed with. */
    synchronized Optional<ResultPage> fetch(long page) {
        ResultPage kept = last;
        if (page == next - 1 && kept != null) {
            return Optional.of(kept);
        }
        if (page != next) {
            throw new SkepException(
                    ErrorCode.INVALID_REQUEST,
                    "page " + page + " of the result is not at hand",
                    "The next is " + next + ".");
        }
        if (exhausted) {
            return Optional.of(pageOf(List.of()).asEnd());
        }
        if (!operation.awaitEndOrResult(WAIT, header -> header.job().isPresent())) {
            return Optional.empty();
        }
        ClientOperation.Page rows = take();
        ResultPage taken = pageOf(rows.rows());
        exhausted = rows.last();
        delivered = exhausted;
        last = taken;
        next++;
        return Optional.of(taken);
    }

    private ClientOperation.Page take() {
        try {
            return operation.fetch(PAGE_ROWS, WAIT);
        } catch (RuntimeException e) {
            delivered = true;
            if (openSet) {
                // At these words, Flink's SQL Client reads on and then sends the longer text.
                throw new SkepException(
                                ErrorCode.INVALID_SQL, "this statement set has no END", "Encountered \"<EOF>\".")
                        .withAdvice("Send the whole set in one request.");
            }
            throw e;
        } finally {
            // The protocol has no place for progress and warnings.
            operation.takeLog(Integer.MAX_VALUE).forEach(line -> LOG.info("{}: {}", operation.id(), line));
        }
    }

    private ResultPage pageOf(List<RowData> rows) {
        return operation
                .header()
                .map(header -> ResultPage.of(header, rows))
                .or(() -> operation.job().map(ResultPage::ofJob))
                .orElse(ResultPage.OK);
    }

    /** Whether the client has got all that there is to get. */
    boolean isDelivered() {
        return delivered || operation.state() == ClientOperation.State.CANCELLED;
    }

    /** Frees the last page, which then cannot be had again. */
    void forgetPage() {
        last = null;
    }
}
